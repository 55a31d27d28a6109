import { SEVERITIES, type Severity } from '../advisories/vulnerability.js';
import type { PolicyRule, Violation } from '../policy/policy-result.js';
import type { Baseline } from './baseline.js';
import { excusesIn, findingsOf, labelOf, type Finding, type Outcome } from './outcome.js';

const DEFAULT_SEVERITY = 'High';
const PER_VULNERABILITY: readonly PolicyRule[] = ['maxSeverity', 'failOnMalware', 'failOnKnownExploited'];
const TOTALS: readonly PolicyRule[] = ['maxVulnerabilities', 'minSecurityScore'];

export interface GateOptions {
  readonly failOn?: Severity;
  readonly allowIncomplete?: boolean;
  readonly baseline?: Baseline;
  /** Set when manifests lie outside the policy's folder. Such a policy adds rules, and lifts no default. */
  readonly policyFolder?: string;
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
  /** The policy's, less those that the baseline covers and those that a failing finding stands for. */
  readonly violations: readonly Violation[];
  /** How many more of those the baseline covers. */
  readonly knownViolations: number;
  /** What keeps the gate from passing without being a finding. No baseline lifts these. */
  readonly doubts: readonly string[];
}

export function isAtLeast(severity: Severity, threshold: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(threshold);
}

export function decideGate(outcome: Outcome, options: GateOptions): Gate {
  const { policy } = outcome;
  const { baseline, policyFolder } = options;
  const policyRules = policy !== undefined && policyFolder === undefined;
  const failOn = options.failOn ?? (policyRules ? null : DEFAULT_SEVERITY);

  const all = findingsOf(outcome);
  const excuseOf = excusesIn(outcome, policyFolder);
  const known = baseline?.known(all) ?? new Set();
  const fresh = new Set(all.filter((finding) => !known.has(finding) && excuseOf(finding) === undefined));
  const failing = new Set(
    [...fresh].filter(({ vulnerability }) => failOn && isAtLeast(vulnerability.severity, failOn)),
  );

  const subjectsOf = subjectFinder(all);
  const violations: Violation[] = [];
  const doubts: string[] = [];
  let knownViolations = 0;
  for (const violation of policy?.violations ?? []) {
    const { rule } = violation;
    const isTotal = TOTALS.includes(rule);
    if (rule === 'failOnIncomplete') continue;
    if (violation.package === undefined && !isTotal) doubts.push(violation.message);
    else if (PER_VULNERABILITY.includes(rule)) {
      const subjects = subjectsOf(violation);
      if (subjects.length === 0) violations.push(violation);
      for (const finding of subjects) if (!known.has(finding)) failing.add(finding);
    } else if (baseline?.violated(violation) && (!isTotal || (fresh.size === 0 && baseline.hasEveryIssueOf(outcome)))) {
      knownViolations++;
    } else violations.push(violation);
  }

  const waived =
    policyRules && !policy.violations.some(({ rule }) => ['failOnIncomplete', 'invalidPolicy'].includes(rule));
  if (!outcome.complete && !options.allowIncomplete && !waived) {
    doubts.push('The scan is incomplete, so vulnerabilities may be missing. --allow-incomplete accepts that.');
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

/** The findings that a violation's message names: it begins with `name@version`, and holds the id as a word. */
function subjectFinder(findings: readonly Finding[]): (violation: Violation) => Finding[] {
  const byName = new Map<string, Finding[]>();
  for (const finding of findings) {
    const name = `${labelOf(finding.report)} ${finding.vulnerability.id}`;
    if (!byName.get(name)?.push(finding)) byName.set(name, [finding]);
  }
  return ({ message }) => {
    const [label, ...words] = message.split(/[ ,()]+/);
    return words.flatMap((word) => byName.get(`${label} ${word}`) ?? []);
  };
}
