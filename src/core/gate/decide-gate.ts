import type { Severity } from '../model/vulnerability.js';
import { DEFAULT_MAX_SEVERITY, isAtLeast } from '../policy/finding-rules.js';
import type { PolicyRule, Violation } from '../policy/policy-result.js';
import type { Ignore } from '../policy/read-policy.js';
import type { Baseline } from './baseline.js';
import { suppressionReasons, findingsOf, violationsOf, type Finding, type Outcome } from './outcome.js';
import type { AddedWaivers } from './waivers.js';

const PER_VULNERABILITY: readonly PolicyRule[] = ['maxSeverity', 'failOnMalware', 'failOnKnownExploited'];
const TOTALS: readonly PolicyRule[] = ['maxVulnerabilities', 'minSecurityScore'];

export interface GateOptions {
  readonly failOn?: Severity;
  readonly allowIncomplete?: boolean;
  readonly baseline?: Baseline;
  /** The ignores of the policy file, where they are known. */
  readonly ignores?: readonly Ignore[];
}

export interface GatedFinding extends Finding {
  readonly standing: 'failing' | 'ignored' | 'known' | 'tolerated';
  /** This is set when the finding is ignored. */
  readonly suppressionReason?: string;
}

export interface Gate {
  /** `failed` on something found; `undecided` when nothing else is wrong but something could not be checked. */
  readonly conclusion: 'passed' | 'failed' | 'undecided';
  readonly failOn: Severity | null;
  readonly findings: readonly GatedFinding[];
  /** These come from the policy and `licensePolicy`. Any that the baseline covers, or that a failing finding shows, is left out. */
  readonly violations: readonly Violation[];
  /** This counts the violations that the baseline covers. */
  readonly knownViolations: number;
  /** These say what could not be checked. Each keeps the gate from passing, whatever the baseline holds. */
  readonly incompleteReasons: readonly string[];
  /** These are saved with the report, so that a later scan can tell which of its own are new. */
  readonly ignores?: readonly Ignore[];
  /** This is set when there is a baseline. It does not change the conclusion. */
  readonly added?: AddedWaivers;
}

export function decideGate(outcome: Outcome, options: GateOptions): Gate {
  const { policy } = outcome;
  const { baseline, ignores } = options;
  const failOn = options.failOn ?? (policy ? null : DEFAULT_MAX_SEVERITY);

  const all = findingsOf(outcome);
  const reasonOf = suppressionReasons(outcome);
  const known = baseline?.known(all) ?? new Set();
  const fresh = new Set(all.filter((finding) => !known.has(finding) && reasonOf(finding) === undefined));
  const failing = new Set(
    [...fresh].filter(({ vulnerability }) => failOn && isAtLeast(vulnerability.severity, failOn)),
  );

  const subjectsOf = subjectFinder(all);
  const wasViolated = baseline?.violatedIn(outcome);
  const violations: Violation[] = [];
  const incompleteReasons: string[] = [];
  let knownViolations = 0;
  for (const violation of violationsOf(outcome)) {
    const { rule } = violation;
    const isTotal = TOTALS.includes(rule);
    // A severity that was asked for replaces the default one, as it does without a policy.
    if (rule === 'failOnIncomplete' || (violation.byDefault && options.failOn)) continue;
    if (isUndecided(violation)) incompleteReasons.push(violation.message);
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
    incompleteReasons.push('The scan is incomplete, so findings may be missing. --allow-incomplete accepts that.');
  }

  const findings = all.map((finding): GatedFinding => {
    if (failing.has(finding)) return { ...finding, standing: 'failing' };
    const suppressionReason = reasonOf(finding);
    if (suppressionReason !== undefined) return { ...finding, standing: 'ignored', suppressionReason };
    return { ...finding, standing: known.has(finding) ? 'known' : 'tolerated' };
  });
  const conclusion =
    failing.size + violations.length > 0 ? 'failed' : incompleteReasons.length > 0 ? 'undecided' : 'passed';
  const added = baseline?.waiversAddedIn({ outcome, ignores });
  return { conclusion, failOn, findings, violations, knownViolations, incompleteReasons, ignores, added };
}

/** Whether a violation says that a rule could not be applied, and not that something was found. */
export function isUndecided({ rule, package: name }: Violation): boolean {
  return name === undefined && rule !== 'failOnIncomplete' && !TOTALS.includes(rule);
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
