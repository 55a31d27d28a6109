import { SEVERITIES, type Vulnerability } from '../model/vulnerability.js';
import type { SourceFile } from '../model/audit-request.js';
import { UNKNOWN, type PackageReport } from '../model/audit-result.js';
import { nameKey } from '../ecosystems/lookup.js';
import { Failure } from '../model/errors.js';
import type { PolicyRule, Violation } from '../policy/policy-result.js';
import type { Ignore } from '../policy/read-policy.js';
import { addedWaivers, type AddedWaivers, type WaivingOutcome } from './waivers.js';
import { suppressionReasons, findingsOf, labelOf, violationsOf, type Finding, type Outcome } from './outcome.js';

/** Indexes findings by manifest, package and each of their ids. */
class FindingIndex {
  private readonly byKey = new Map<string, Finding[]>();

  constructor(findings: readonly Finding[]) {
    for (const finding of findings) {
      for (const key of finding.report.sources.flatMap(({ path }) => keysOf(finding, path))) {
        if (!this.byKey.get(key)?.push(finding)) this.byKey.set(key, [finding]);
      }
    }
  }

  sameFlaws(finding: Finding, path: string): Finding[] {
    const sharingAnId = new Set(keysOf(finding, path).flatMap((key) => this.byKey.get(key) ?? []));
    return [...sharingAnId].filter(({ vulnerability }) => isSameFlaw(finding.vulnerability, vulnerability));
  }
}

/**
 * Tells whether two vulnerabilities that share an id are one flaw. Advisories list one another as aliases even where
 * their flaws differ, and version 0.1 saved such a pair as one entry, with the first one's id and the last one's fix.
 * That entry stands for the first one only.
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

/** Makes the function that gives the keys by which a violation of this outcome is recognised in another. */
function violationKeys({ reports }: Outcome): (violation: Violation) => string[] {
  const byName = new Map<string, PackageReport[]>();
  const byLabel = new Map<string, PackageReport[]>();
  for (const report of reports) {
    if (!byName.get(report.id)?.push(report)) byName.set(report.id, [report]);
    if (!byLabel.get(labelOf(report))?.push(report)) byLabel.set(labelOf(report), [report]);
  }
  const packagesAtFault = (name: string, { ecosystem, version, message }: Violation): PackageReport[] => {
    if (version !== undefined)
      return byLabel.get(`${name}@${version}`)?.filter((each) => each.ecosystem === ecosystem) ?? [];
    // Version 0.1 saved a package's name alone. Where the scan has several of that name, only the message tells which.
    const named = byName.get(name) ?? [];
    return named.length === 1 ? named : (byLabel.get(message.split(' ', 1)[0] ?? '') ?? []);
  };
  return (violation) => {
    const { rule, package: name } = violation;
    if (name === undefined) return [rule];
    return packagesAtFault(name, violation).map((report) => {
      // A baseline that accepted an unknown licence does not accept the licence that it turns out to be.
      const isUnknown = LICENSE_RULES.includes(rule) && report.license === UNKNOWN;
      return [rule, report.ecosystem, labelOf(report), isUnknown].join(' ');
    });
  };
}

const issuesOf = ({ typosquatWarnings, licenseIssues }: Outcome): string[] => [
  ...typosquatWarnings.map((each) => `typosquat ${labelOf(each)}`),
  ...licenseIssues.map((each) => `licence ${labelOf(each)}`),
];

/** What an earlier scan had found. */
export class Baseline {
  private readonly findings: FindingIndex;
  private readonly violations: ReadonlySet<string>;
  private readonly issues: ReadonlySet<string>;
  private readonly waiving: WaivingOutcome;

  constructor(earlier: Outcome, ignores?: readonly Ignore[]) {
    this.waiving = { outcome: earlier, ignores };
    // Comparing a scan with itself rejects a file whose lists have the wrong shape.
    addedWaivers(this.waiving, this.waiving);
    // What was ignored then is left out, so that a baseline does not outlive an ignore's expiry.
    const reasonOf = suppressionReasons(earlier);
    this.findings = new FindingIndex(findingsOf(earlier).filter((finding) => reasonOf(finding) === undefined));
    this.violations = new Set(violationsOf(earlier).flatMap(violationKeys(earlier)));
    this.issues = new Set(issuesOf(earlier));
  }

  /** Takes the JSON of a scan, an audit or a project's scan. */
  static read({ path, content }: SourceFile): Baseline {
    try {
      const json = JSON.parse(content) as Outcome & { result?: Outcome; gate?: { ignores?: Ignore[] } };
      return new Baseline({ ...json, ...json.result }, json.gate?.ignores);
    } catch (error) {
      const cause = error instanceof SyntaxError ? 'it is not valid JSON' : 'it holds no scan';
      throw new Failure('invalid', `${path} is no baseline: ${cause}. Write one with lockwarden scan --format json.`);
    }
  }

  /** A finding stays known after an upgrade to a version that is still affected. It is new in an added version or manifest. */
  known(findings: readonly Finding[]): Set<Finding> {
    const current = new FindingIndex(findings);
    // Many versions of a package can have one vulnerability, so they share the work of comparing.
    const compared = new Map<string, { before: Set<string>; countNow: number }>();
    const isKnownIn = (finding: Finding, path: string): boolean => {
      const { fixedVersion, severity, malicious, knownExploited } = finding.vulnerability;
      const traits = [fixedVersion, severity, malicious, knownExploited, finding.report.dev];
      const key = JSON.stringify([keysOf(finding, path), traits]);
      const { before, countNow } = compared.get(key) ?? {
        before: versionsOf(this.findings.sameFlaws(finding, path).filter((each) => isNoWorse(finding, each))),
        countNow: versionsOf(current.sameFlaws(finding, path)).size,
      };
      compared.set(key, { before, countNow });
      return before.has(finding.report.installedVersion) || countNow <= before.size;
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

  waiversAddedIn(now: WaivingOutcome): AddedWaivers {
    return addedWaivers(now, this.waiving);
  }

  hasEveryIssueOf(outcome: Outcome): boolean {
    return issuesOf(outcome).every((issue) => this.issues.has(issue));
  }
}
