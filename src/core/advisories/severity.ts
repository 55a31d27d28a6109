import { createRequire } from 'node:module';
import type Calculator from 'ae-cvss-calculator';
import { LRUCache } from 'lru-cache';
import type { Severity } from '../model/vulnerability.js';

export interface Cvss {
  readonly score: number;
  readonly vector: string;
}

interface ParsedVector {
  isBaseFullyDefined(): boolean;
  calculateScores(): { base?: number };
}

const MAX_VECTOR_LENGTH = 300;
const LABELS = new Map<string, Severity>([
  ['critical', 'Critical'],
  ['high', 'High'],
  ['moderate', 'Moderate'],
  ['medium', 'Moderate'],
  ['low', 'Low'],
]);

// A few hundred vectors recur across all advisories, and scoring one is slow. NaN stands for an unreadable vector.
const scores = new LRUCache<string, number>({ max: 4096, memoMethod: scoreOf });

export function severityOfLabel(label: string): Severity | undefined {
  return LABELS.get(label.trim().toLowerCase());
}

/** Of the vectors that can be scored, the worst in the newest CVSS version. */
export function bestCvss(vectors: readonly string[]): Cvss | null {
  const scored = vectors
    .filter((vector) => vector.length <= MAX_VECTOR_LENGTH)
    .map((vector) => ({ score: scores.memo(vector), vector }))
    .filter(({ score }) => !Number.isNaN(score));
  return scored.sort((a, b) => versionOf(b) - versionOf(a) || b.score - a.score)[0] ?? null;
}

/** FIRST's rating scale. CVSS 2 has no Critical. */
export function severityOfCvss(cvss: Cvss): Severity {
  if (cvss.score >= 9 && versionOf(cvss) > 2) return 'Critical';
  if (cvss.score >= 7) return 'High';
  return cvss.score >= 4 ? 'Moderate' : 'Low';
}

function versionOf({ vector }: Cvss): number {
  return Number(/^CVSS:(\d)/.exec(vector)?.[1] ?? 2);
}

function scoreOf(vector: string): number {
  // Only a sync scores vectors, so a scan on cached advisories does not wait for this library to load.
  const calculator = createRequire(import.meta.url)('ae-cvss-calculator') as typeof Calculator;
  try {
    const parsed = calculator.fromVector(vector) as ParsedVector | undefined;
    // The library scores an incomplete vector as 0, which would read as Low.
    return parsed?.isBaseFullyDefined() ? (parsed.calculateScores().base ?? NaN) : NaN;
  } catch {
    return NaN;
  }
}
