import type { Severity } from '../model/vulnerability.js';
import type { Grade } from '../model/audit-result.js';

export interface Findings {
  readonly vulnerabilities: Readonly<Record<Severity, number>>;
  readonly malware: boolean;
  readonly typosquats: number;
  readonly licenseIssues: number;
}

/** One High alone scores below A, and one Critical below B, so a grade always agrees with its score. */
const PENALTY = { Critical: 35, High: 15, Moderate: 5, Low: 1, typosquat: 15, licenseIssue: 5 } as const;
/** The penalty that halves the score. Dividing, unlike subtracting, keeps bad projects apart from worse ones. */
const HALVING_PENALTY = 100;

const LOWEST_SCORES = [
  ['A', 90],
  ['B', 75],
  ['C', 60],
  ['D', 40],
] as const;

/** A whole number: 100 only with no finding, 0 only with malware. */
export function scoreOf({ vulnerabilities, malware, typosquats, licenseIssues }: Findings): number {
  if (malware) return 0;
  const penalty =
    vulnerabilities.Critical * PENALTY.Critical +
    vulnerabilities.High * PENALTY.High +
    vulnerabilities.Moderate * PENALTY.Moderate +
    vulnerabilities.Low * PENALTY.Low +
    typosquats * PENALTY.typosquat +
    licenseIssues * PENALTY.licenseIssue;
  return Math.max(1, Math.floor((100 * HALVING_PENALTY) / (HALVING_PENALTY + penalty)));
}

export function gradeOf(score: number, complete: boolean): Grade {
  const grade = LOWEST_SCORES.find(([, lowest]) => score >= lowest)?.[0] ?? 'F';
  return grade === 'A' && !complete ? 'I' : grade;
}
