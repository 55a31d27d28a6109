// A project's grade and verdict under today's advisories and triage, worked out from its open findings.
import type { Severity } from '../model/vulnerability.js';
import type { AuditResult, Grade } from '../model/audit-result.js';
import { gradeOf, scoreOf } from '../policy/grade.js';
import {
  deductionsOf,
  FINDING_RULES,
  evaluateFindings,
  type Deductions,
  type PolicyContext,
} from '../policy/finding-rules.js';
import type { Violation } from '../policy/policy-result.js';
import type { Policy } from '../policy/read-policy.js';
import type { PolicyFinding } from '../policy/partition-findings.js';

/** What a project keeps of its last scan, because neither advisories nor triage can change it. It is stored as JSON. */
export interface VerdictBasis extends Deductions {
  /** Null when the rules that apply are not those of the last scan, so that only another scan can give a verdict. */
  readonly rules: {
    readonly policy: Policy;
    readonly deductions: Deductions;
    /** Whether the scan broke a rule that is about neither vulnerabilities nor completeness. */
    readonly breaksOthers: boolean;
  } | null;
}

export interface OpenFinding extends PolicyFinding {
  readonly suppressed: boolean;
}

export interface CurrentState {
  readonly grade: Grade;
  readonly score: number;
  readonly complete: boolean;
  readonly passed: boolean | null;
  readonly vulnerabilities: Readonly<Record<Lowercase<Severity>, number>>;
  readonly suppressed: number;
}

/** Without a policy, the default gate applies. */
export function verdictBasisOf(
  result: AuditResult,
  policy: Policy | undefined,
  violations: readonly Violation[],
): VerdictBasis {
  return {
    typosquats: result.typosquatWarnings.length,
    licenseIssues: result.licenseIssues.length,
    rules: {
      policy: policy ?? {},
      deductions: deductionsOf(policy ?? {}, result),
      breaksOthers: violations.some(({ rule }) => rule !== 'failOnIncomplete' && !FINDING_RULES.includes(rule)),
    },
  };
}

export function currentState(
  { rules, typosquats, licenseIssues }: VerdictBasis,
  open: readonly OpenFinding[],
  complete: boolean,
  context: Omit<PolicyContext, 'triage'>,
): CurrentState {
  const counted = open.filter(({ suppressed }) => !suppressed);
  const vulnerabilities = { Critical: 0, High: 0, Moderate: 0, Low: 0 };
  for (const { vulnerability } of counted) vulnerabilities[vulnerability.severity] += 1;
  const malware = counted.some(({ vulnerability }) => vulnerability.malicious);
  const score = scoreOf({ vulnerabilities, malware, typosquats, licenseIssues });
  const passed =
    rules &&
    !rules.breaksOthers &&
    (complete || rules.policy.failOnIncomplete === false) &&
    evaluateFindings(rules.policy, counted, rules.deductions, context).length === 0;
  const { Critical: critical, High: high, Moderate: moderate, Low: low } = vulnerabilities;
  return {
    grade: gradeOf(score, complete),
    score,
    complete,
    passed,
    vulnerabilities: { critical, high, moderate, low },
    suppressed: open.length - counted.length,
  };
}
