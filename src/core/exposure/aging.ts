import type { Severity } from '../model/vulnerability.js';

/** How many days a finding of each severity may stay open. */
export type Deadlines = Readonly<Record<Lowercase<Severity>, number>>;

export const DEFAULT_DEADLINES: Deadlines = { critical: 7, high: 30, moderate: 90, low: 180 };
export const MAX_DEADLINE_DAYS = 36_500;

/** In whole days of age, both ends included. */
export const AGE_BUCKETS = [
  { label: '0-7', fromDays: 0, toDays: 7 },
  { label: '8-30', fromDays: 8, toDays: 30 },
  { label: '31-90', fromDays: 31, toDays: 90 },
  { label: '91-180', fromDays: 91, toDays: 180 },
  { label: '181+', fromDays: 181, toDays: null },
] as const;

export const levelOf = (severity: Severity): Lowercase<Severity> => severity.toLowerCase() as Lowercase<Severity>;

/** Reads `critical=3,high=14`. A severity that is left out keeps its default. */
export function parseDeadlines(text: string): Deadlines {
  const deadlines = { ...DEFAULT_DEADLINES };
  for (const entry of text.toLowerCase().replaceAll('medium', 'moderate').split(',')) {
    const [, level, days] = /^\s*(critical|high|moderate|low)\s*=\s*(\d+)\s*$/.exec(entry) ?? [];
    if (!level || Number(days) > MAX_DEADLINE_DAYS) {
      throw new Error(`must give days (up to ${MAX_DEADLINE_DAYS}) by severity, such as critical=7,high=30`);
    }
    deadlines[level as keyof Deadlines] = Number(days);
  }
  return deadlines;
}
