import type { Vulnerability } from '../model/vulnerability.js';
import type { AuditResult, PackageReport } from '../model/audit-result.js';
import { licensePolicyViolations } from '../policy/package-rules.js';
import type { PolicyResult, Violation } from '../policy/policy-result.js';
import { lookupOf, packageOf, type Suppression } from '../triage/triage.js';

/** An audit's result, with the policy's result and the triage decisions that apply to it. */
export interface Outcome extends AuditResult {
  readonly policy?: PolicyResult;
  readonly suppressed?: readonly Suppression[];
}

export interface Finding {
  readonly report: PackageReport;
  readonly vulnerability: Vulnerability;
}

export const labelOf = ({ id, installedVersion }: Pick<PackageReport, 'id' | 'installedVersion'>): string =>
  `${id}@${installedVersion}`;

export function findingsOf({ reports }: AuditResult): Finding[] {
  return reports.flatMap((report) =>
    report.enrichedVulnerabilities.map((vulnerability) => ({ report, vulnerability })),
  );
}

/** Violations of a `licensePolicy` count whether or not there is a policy file. */
export function violationsOf(outcome: Outcome): Violation[] {
  const ofFile = outcome.policy?.violations.filter(({ rule }) => rule !== 'licensePolicy') ?? [];
  return [...ofFile, ...licensePolicyViolations(outcome)];
}

/** Makes the function that gives the reason why triage or the policy suppresses a finding. */
export function suppressionReasons({ policy, suppressed }: Outcome): (finding: Finding) => string | undefined {
  const keyOf = (label: string, { id }: Pick<Vulnerability, 'id'>): string => `${label} ${id}`;
  const triaged = lookupOf(suppressed ?? []);
  const ignored = new Map(policy?.ignored.map((each) => [keyOf(`${each.package}@${each.version}`, each), each.reason]));
  return ({ report, vulnerability }) =>
    triaged(vulnerability, packageOf(report))?.reason ?? ignored.get(keyOf(labelOf(report), vulnerability));
}
