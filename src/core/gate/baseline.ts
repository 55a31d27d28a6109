import { SEVERITIES, type Vulnerability } from '../model/vulnerability.js';
import type { SourceFile } from '../model/audit-request.js';
import { UNKNOWN, type PackageReport } from '../model/audit-result.js';
import { nameKey } from '../ecosystems/lookup.js';
import { Failure } from '../model/errors.js';
import type { PolicyRule, Violation } from '../policy/policy-result.js';
import { excusesIn, findingsOf, labelOf, violationsOf, type Finding, type Outcome } from './outcome.js';

/** Findings by manifest, package and each of their ids. */
class Places {
  private readonly byKey = new Map<string, Finding[]>();

  constructor(findings: readonly Finding[]) {
    for (const finding of findings) {
      for (const key of finding.report.sources.flatMap(({ path }) => keysOf(finding, path))) {
        if (!this.byKey.get(key)?.push(finding)) this.byKey.set(key, [finding]);
      }
    }
  }

  like(finding: Finding, path: string): Finding[] {
    const sharingAnId = new Set(keysOf(finding, path).flatMap((key) => this.byKey.get(key) ?? []));
    return [...sharingAnId].filter(({ vulnerability }) => isSameFlaw(finding.vulnerability, vulnerability));
  }
}

/**
 * Of two that share an id. Advisories list one another as aliases even where their flaws differ, and version 0.1 saved
 * such a pair as one entry, with the first one's id and the last one's fix. That entry names only the first.
 */
function isSameFlaw(now: Vulnerability, then: Vulnerability): boolean {
  if (now.id === then.id) return true;
  const wasSplitOff = then.aliases.includes(now.id) && !now.aliases.includes(then.id);
  return now.fixedVersion === then.fixedVersion && !wasSplitOff;
}

function keysOf({ report: { ecosystem, id }, vulnerability }: Finding, path: string): string[] {
  const place = [path, ecosystem, nameKey(ecosystem, id)].join('\0');
  return [vulnerability.id, ...vulnerability.aliases].map((each) => `${place}\0${each}`);
}

const versionsOf = (findings: readonly Finding[]): Set<string> =>
  new Set(findings.map(({ report }) => report.installedVersion));

function isNoWorse({ vulnerability: now, report }: Finding, { vulnerability: then, report: before }: Finding): boolean {
  const ships = ({ dev }: PackageReport): boolean => dev !== true;
  return (
    SEVERITIES.indexOf(now.severity) >= SEVERITIES.indexOf(then.severity) &&
    (!now.malicious || then.malicious) &&
    (now.knownExploited !== true || then.knownExploited === true) &&
    (!ships(report) || ships(before))
  );
}

const LICENSE_RULES: readonly PolicyRule[] = ['allowedLicenses', 'blockedLicenses', 'licensePolicy'];

/** Makes the function that tells what makes a violation of this outcome the same in another. */
function violationKeys({ reports }: Outcome): (violation: Violation) => string[] {
  const byName = new Map<string | undefined, PackageReport[]>();
  for (const report of reports) if (!byName.get(report.id)?.push(report)) byName.set(report.id, [report]);
  return (violation) => {
    const { rule, package: name } = violation;
    if (name === undefined) return [rule];
    return packagesAtFault(violation, byName.get(name) ?? []).map((report) => {
      // Having accepted an unknown licence is not having accepted what it turns out to be.
      const isUnknown = LICENSE_RULES.includes(rule) && report.license === UNKNOWN;
      return [rule, report.ecosystem, labelOf(report), isUnknown].join(' ');
    });
  };
}

/** Version 0.1 saved a package's name alone. Where the scan has several of that name, only the message tells which. */
function packagesAtFault({ ecosystem, version, message }: Violation, named: PackageReport[]): PackageReport[] {
  if (version !== undefined)
    return named.filter((each) => each.ecosystem === ecosystem && each.installedVersion === version);
  return named.length === 1 ? named : named.filter((each) => message.startsWith(`${labelOf(each)} `));
}

const issuesOf = ({ typosquatWarnings, licenseIssues }: Outcome): string[] => [
  ...typosquatWarnings.map((each) => `typosquat ${labelOf(each)}`),
  ...licenseIssues.map((each) => `licence ${labelOf(each)}`),
];

/** What an earlier scan had found. */
export class Baseline {
  private readonly places: Places;
  private readonly violations: ReadonlySet<string>;
  private readonly issues: ReadonlySet<string>;

  constructor(earlier: Outcome) {
    // What was ignored then is left out, so that a baseline does not outlive an ignore's expiry.
    const excuseOf = excusesIn(earlier);
    this.places = new Places(findingsOf(earlier).filter((finding) => excuseOf(finding) === undefined));
    this.violations = new Set(violationsOf(earlier).flatMap(violationKeys(earlier)));
    this.issues = new Set(issuesOf(earlier));
  }

  /** Takes the JSON of a scan, an audit or a project's scan. */
  static read({ path, content }: SourceFile): Baseline {
    try {
      const json = JSON.parse(content) as Outcome & { result?: Outcome };
      return new Baseline({ ...json, ...json.result });
    } catch (error) {
      const cause = error instanceof SyntaxError ? 'it is not valid JSON' : 'it holds no scan';
      throw new Failure('invalid', `${path} is no baseline: ${cause}. Write one with lockwarden scan --format json.`);
    }
  }

  /** An upgrade that is still affected stays known. One more affected version, or one more manifest, does not. */
  known(findings: readonly Finding[]): Set<Finding> {
    const current = new Places(findings);
    const isKnownIn = (finding: Finding, path: string): boolean => {
      const before = versionsOf(this.places.like(finding, path).filter((each) => isNoWorse(finding, each)));
      return before.has(finding.report.installedVersion) || versionsOf(current.like(finding, path)).size <= before.size;
    };
    return new Set(
      findings.filter((finding) => {
        const { sources } = finding.report;
        return sources.length > 0 && sources.every(({ path }) => isKnownIn(finding, path));
      }),
    );
  }

  /** Makes the function that tells whether the baseline has a violation of this outcome. */
  violatedIn(outcome: Outcome): (violation: Violation) => boolean {
    const keysFor = violationKeys(outcome);
    return (violation) => {
      const keys = keysFor(violation);
      return keys.length > 0 && keys.every((key) => this.violations.has(key));
    };
  }

  hasEveryIssueOf(outcome: Outcome): boolean {
    return issuesOf(outcome).every((issue) => this.issues.has(issue));
  }
}
