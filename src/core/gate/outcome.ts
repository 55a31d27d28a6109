import type { Vulnerability } from '../advisories/vulnerability.js';
import type { AuditResult, PackageReport } from '../audit/audit-result.js';
import { licensePolicyViolations } from '../policy/package-rules.js';
import type { PolicyResult, Violation } from '../policy/policy-result.js';
import { lookupOf, packageOf, type Suppression } from '../triage/triage.js';

/** An audit with what was decided about it. */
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

/** A `licensePolicy` is broken with or without a policy file. */
export function violationsOf(outcome: Outcome): Violation[] {
  const ofFile = outcome.policy?.violations.filter(({ rule }) => rule !== 'licensePolicy') ?? [];
  return [...ofFile, ...licensePolicyViolations(outcome)];
}

/** Whether the policy's folder, which is empty for the root, holds the path. */
export const isWithin = (folder: string, path: string): boolean => folder === '' || path.startsWith(`${folder}/`);

/** Gives the reason why triage or the policy sets a finding aside. A policy excuses nothing outside its folder. */
export function excusesIn(
  { policy, suppressed }: Outcome,
  policyFolder = '',
): (finding: Finding) => string | undefined {
  const keyOf = (label: string, { id }: Pick<Vulnerability, 'id'>): string => `${label} ${id}`;
  const triaged = lookupOf(suppressed ?? []);
  const ignored = new Map(policy?.ignored.map((each) => [keyOf(`${each.package}@${each.version}`, each), each.reason]));
  return ({ report, vulnerability }) =>
    triaged(vulnerability, packageOf(report))?.reason ??
    (report.sources.every(({ path }) => isWithin(policyFolder, path))
      ? ignored.get(keyOf(labelOf(report), vulnerability))
      : undefined);
}
