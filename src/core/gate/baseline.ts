import { SEVERITIES } from '../advisories/vulnerability.js';
import type { SourceFile } from '../audit/audit-request.js';
import type { PackageReport } from '../audit/audit-result.js';
import { nameKey } from '../ecosystem.js';
import { Failure } from '../errors.js';
import type { Violation } from '../policy/policy-result.js';
import { excusesIn, findingsOf, labelOf, type Finding, type Outcome } from './outcome.js';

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
    return [...new Set(keysOf(finding, path).flatMap((key) => this.byKey.get(key) ?? []))];
  }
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

/** A violation's message begins with the `name@version` at fault. */
const keyOfViolation = ({ rule, message, package: name }: Violation): string =>
  name === undefined ? rule : `${rule} ${message.split(' ', 1).join()}`;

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
    this.violations = new Set(earlier.policy?.violations.map(keyOfViolation));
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

  violated(violation: Violation): boolean {
    return this.violations.has(keyOfViolation(violation));
  }

  hasEveryIssueOf(outcome: Outcome): boolean {
    return issuesOf(outcome).every((issue) => this.issues.has(issue));
  }
}
