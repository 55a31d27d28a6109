// These rules are about vulnerabilities, so their result changes with the advisories and with triage.
import { SEVERITIES, type Severity } from '../model/vulnerability.js';
import type { AuditResult } from '../model/audit-result.js';
import { scoreOf } from './grade.js';
import type { TriageLookup } from '../triage/triage.js';
import { packagesInScope } from './package-rules.js';
import { violationBy, type PolicyRule, type Violation } from './policy-result.js';
import type { Policy } from './read-policy.js';
import { partitionFindings, type PolicyFinding, type Partition } from './partition-findings.js';

export const DEFAULT_MAX_SEVERITY: Severity = 'High';

export const FINDING_RULES: readonly PolicyRule[] = [
  'maxSeverity',
  'failOnMalware',
  'failOnKnownExploited',
  'maxVulnerabilities',
  'minSecurityScore',
];

export interface PolicyContext {
  readonly now: number;
  readonly exploitationLoaded: { readonly kev: boolean; readonly epss: boolean };
  readonly isKevStale: boolean;
  readonly triage?: TriageLookup;
}

/** What lowers the score besides vulnerabilities. */
export interface Deductions {
  readonly typosquats: number;
  readonly licenseIssues: number;
}

export function deductionsOf(policy: Policy, result: AuditResult): Deductions {
  const { typosquatWarnings, licenseIssues } = result;
  const keyOf = (pkg: { id: string; installedVersion: string }): string => `${pkg.id}@${pkg.installedVersion}`;
  const inScope = new Set(licenseIssues.length > 0 ? packagesInScope(policy, result).map(keyOf) : []);
  return {
    typosquats: typosquatWarnings.length,
    licenseIssues: licenseIssues.filter((issue) => inScope.has(keyOf(issue))).length,
  };
}

/** The violations of `FINDING_RULES`, after ignores, `ignoreDev` and triage. */
export function evaluateFindings(
  policy: Policy,
  findings: readonly PolicyFinding[],
  deductions: Deductions,
  context: PolicyContext,
): Violation[] {
  return evaluatePartition(
    policy,
    partitionFindings(findings, policy, context.now, context.triage),
    deductions,
    context,
  );
}

export function evaluatePartition(
  policy: Policy,
  partition: Partition,
  deductions: Deductions,
  context: PolicyContext,
): Violation[] {
  return [
    ...severityViolations(policy, partition.counted),
    ...malwareViolations(policy, partition.counted),
    ...(policy.failOnKnownExploited ? exploitedViolations(partition.counted, context) : []),
    ...totalViolations(policy, partition, deductions),
  ];
}

export function isAtLeast(severity: Severity, threshold: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(threshold);
}

function violationOf(finding: PolicyFinding, rule: PolicyRule, fault: string): Violation {
  return { ...violationBy(finding, rule, fault), vulnerabilityId: finding.vulnerability.id };
}

function severityViolations({ maxSeverity }: Policy, findings: readonly PolicyFinding[]): Violation[] {
  if (maxSeverity === 'none') return [];
  return findings
    .filter(({ vulnerability }) => isAtLeast(vulnerability.severity, maxSeverity ?? DEFAULT_MAX_SEVERITY))
    .map((finding) => {
      const { id, severity, malicious, fixedVersion } = finding.vulnerability;
      const fault = malicious ? `is malware (${id})` : `has ${id}, of ${severity} severity`;
      const violation = violationOf(
        finding,
        'maxSeverity',
        fixedVersion ? `${fault}, fixed in ${fixedVersion}` : fault,
      );
      return maxSeverity ? violation : { ...violation, byDefault: true };
    });
}

/** This rule matters only under `maxSeverity: none`, because every other threshold reports malware already. */
function malwareViolations(
  { maxSeverity, failOnMalware = true }: Policy,
  findings: readonly PolicyFinding[],
): Violation[] {
  if (maxSeverity !== 'none' || !failOnMalware) return [];
  return findings
    .filter(({ vulnerability }) => vulnerability.malicious)
    .map((finding) => violationOf(finding, 'failOnMalware', `is malware (${finding.vulnerability.id})`));
}

function exploitedViolations(
  findings: readonly PolicyFinding[],
  { exploitationLoaded, isKevStale }: PolicyContext,
): Violation[] {
  const rule = 'failOnKnownExploited';
  // The feed may have loaded since the audit was made.
  if (!exploitationLoaded.kev || findings.some(({ vulnerability }) => vulnerability.knownExploited === null)) {
    const message = 'The KEV feed had not loaded, so known exploitation could not be checked. See KEV_URL.';
    return [{ rule, message }];
  }
  const violations = findings
    .filter(({ vulnerability }) => vulnerability.knownExploited)
    .map((finding) => violationOf(finding, rule, `has ${finding.vulnerability.id}, known to be exploited`));
  if (!isKevStale || violations.length === findings.length) return violations;
  const message =
    'The KEV feed is older than ADVISORY_MAX_AGE_DAYS, so newer exploitation could not be checked. Sync or import it again.';
  return [...violations, { rule, message }];
}

function totalViolations(
  { maxVulnerabilities = Infinity, minSecurityScore = 0 }: Policy,
  { counted, ignored }: Partition,
  deductions: Deductions,
): Violation[] {
  const violations: Violation[] = [];
  if (counted.length > maxVulnerabilities) {
    const message = `The number of vulnerabilities is ${counted.length}, above the limit of ${maxVulnerabilities}.`;
    violations.push({ rule: 'maxVulnerabilities', message });
  }
  const vulnerabilities = { Critical: 0, High: 0, Moderate: 0, Low: 0 };
  for (const { vulnerability } of counted) vulnerabilities[vulnerability.severity] += 1;
  const malware = counted.some(({ vulnerability }) => vulnerability.malicious);
  const score = scoreOf({ vulnerabilities, malware, ...deductions });
  if (score < minSecurityScore) {
    const basis = ignored.length > 0 ? ' without what is ignored' : '';
    const message = `The score${basis} is ${score}, below the minimum of ${minSecurityScore}.`;
    violations.push({ rule: 'minSecurityScore', message });
  }
  return violations;
}
