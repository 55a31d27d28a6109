import type { Severity } from '../model/vulnerability.js';
import { DEFAULT_MAX_SEVERITY, isAtLeast } from '../policy/finding-rules.js';
import type { PolicyRule, Violation } from '../policy/policy-result.js';
import type { Baseline } from './baseline.js';
import { excusesIn, findingsOf, violationsOf, type Finding, type Outcome } from './outcome.js';

const PER_VULNERABILITY: readonly PolicyRule[] = ['maxSeverity', 'failOnMalware', 'failOnKnownExploited'];
const TOTALS: readonly PolicyRule[] = ['maxVulnerabilities', 'minSecurityScore'];

export interface GateOptions {
  readonly failOn?: Severity;
  readonly allowIncomplete?: boolean;
  readonly baseline?: Baseline;
}

export interface GatedFinding extends Finding {
  readonly standing: 'failing' | 'ignored' | 'known' | 'tolerated';
  /** Why it is ignored. */
  readonly excuse?: string;
}

export interface Gate {
  /** `failed` on something found; `undecided` when nothing else is wrong but something could not be checked. */
  readonly conclusion: 'passed' | 'failed' | 'undecided';
  readonly failOn: Severity | null;
  readonly findings: readonly GatedFinding[];
  /** Those of the policy and of `licensePolicy`, less those that the baseline covers and those that a failing finding stands for. */
  readonly violations: readonly Violation[];
  /** How many more of those the baseline covers. */
  readonly knownViolations: number;
  /** What keeps the gate from passing without being a finding. No baseline lifts these. */
  readonly doubts: readonly string[];
}

export function decideGate(outcome: Outcome, options: GateOptions): Gate {
  const { policy } = outcome;
  const { baseline } = options;
  const failOn = options.failOn ?? (policy ? null : DEFAULT_MAX_SEVERITY);

  const all = findingsOf(outcome);
  const excuseOf = excusesIn(outcome);
  const known = baseline?.known(all) ?? new Set();
  const fresh = new Set(all.filter((finding) => !known.has(finding) && excuseOf(finding) === undefined));
  const failing = new Set(
    [...fresh].filter(({ vulnerability }) => failOn && isAtLeast(vulnerability.severity, failOn)),
  );

  const subjectsOf = subjectFinder(all);
  const wasViolated = baseline?.violatedIn(outcome);
  const violations: Violation[] = [];
  const doubts: string[] = [];
  let knownViolations = 0;
  for (const violation of violationsOf(outcome)) {
    const { rule } = violation;
    const isTotal = TOTALS.includes(rule);
    // A severity that was asked for replaces the default one, as it does without a policy.
    if (rule === 'failOnIncomplete' || (violation.byDefault && options.failOn)) continue;
    if (violation.package === undefined && !isTotal) doubts.push(violation.message);
    else if (PER_VULNERABILITY.includes(rule)) {
      const subjects = subjectsOf(violation);
      if (subjects.length === 0) violations.push(violation);
      for (const finding of subjects) if (!known.has(finding)) failing.add(finding);
    } else if (wasViolated?.(violation) && (!isTotal || (fresh.size === 0 && baseline?.hasEveryIssueOf(outcome)))) {
      knownViolations++;
    } else violations.push(violation);
  }

  const waived = policy && !policy.violations.some(({ rule }) => ['failOnIncomplete', 'invalidPolicy'].includes(rule));
  if (!outcome.complete && !options.allowIncomplete && !waived) {
    doubts.push('The scan is incomplete, so findings may be missing. --allow-incomplete accepts that.');
  }

  const findings = all.map((finding): GatedFinding => {
    if (failing.has(finding)) return { ...finding, standing: 'failing' };
    const excuse = excuseOf(finding);
    if (excuse !== undefined) return { ...finding, standing: 'ignored', excuse };
    return { ...finding, standing: known.has(finding) ? 'known' : 'tolerated' };
  });
  const conclusion = failing.size + violations.length > 0 ? 'failed' : doubts.length > 0 ? 'undecided' : 'passed';
  return { conclusion, failOn, findings, violations, knownViolations, doubts };
}

/** The findings that a violation is about. */
function subjectFinder(findings: readonly Finding[]): (violation: Violation) => Finding[] {
  const keyOf = (...parts: (string | undefined)[]): string => parts.join('\0');
  const byKey = new Map<string, Finding[]>();
  for (const finding of findings) {
    const { ecosystem, id, installedVersion } = finding.report;
    const key = keyOf(ecosystem, id, installedVersion, finding.vulnerability.id);
    if (!byKey.get(key)?.push(finding)) byKey.set(key, [finding]);
  }
  return (each) => byKey.get(keyOf(each.ecosystem, each.package, each.version, each.vulnerabilityId)) ?? [];
}
