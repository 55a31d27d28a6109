import { DAY_MS } from '../model/units.js';
import type { Severity } from '../model/vulnerability.js';
import type { Decisions, TriageSubject } from '../triage/decisions.js';
import { suppresses } from '../triage/triage.js';

export const DEFAULT_TREND_DAYS = 90;
export const MAX_TREND_DAYS = 730;

/** Findings that share a severity and the days, counted from 1970 in UTC, on which they began and ceased to count. */
export interface Span {
  readonly severity: Severity;
  readonly count: number;
  readonly from: number;
  readonly until: number | null;
}

export interface TrendDay {
  readonly date: string;
  readonly open: readonly Pick<Span, 'severity' | 'count'>[];
}

/** The parts of a span during which no decision suppressed its findings. */
export function unsuppressedSpans(span: Span & TriageSubject, decisions: Decisions, now: number): Span[] {
  const { severity, count } = span;
  const within = (day: number): number => Math.max(span.from, Math.min(day, span.until ?? Infinity));
  const spans: Span[] = [];
  let from: number | undefined = span.from;
  for (const change of decisions.history(span)) {
    if (change.from > now) break;
    const day = within(Math.floor(change.from / DAY_MS));
    if (!suppresses(change.holding)) from ??= day;
    else if (from !== undefined) {
      spans.push({ severity, count, from, until: day });
      from = undefined;
    }
  }
  return from === undefined ? spans : [...spans, { severity, count, from, until: span.until }];
}

/** Whether the trend leaves a finding out of this day because of a decision. */
export function isSuppressedOn(day: number, subject: TriageSubject, decisions: Decisions, now: number): boolean {
  const end = Math.min(now, (day + 1) * DAY_MS - 1);
  return suppresses(decisions.history(subject).findLast(({ from }) => from <= end)?.holding);
}

/** What was open at the end of each day. Days before the first finding are left out, as nothing is known of them. */
export function openByDay(spans: readonly Span[], days: number, now: number): TrendDay[] {
  const today = Math.floor(now / DAY_MS);
  const earliest = spans.reduce((day, { from }) => Math.min(day, from, today), today + 1);
  const first = Math.max(earliest, today - days + 1);
  const changes = Array.from({ length: today - first + 1 }, (): [Severity, number][] => []);
  for (const { severity, count, from, until } of spans) {
    // Another instance's clock may be ahead of this one's.
    const indexOf = (day: number): number => Math.max(0, Math.min(Math.max(day, from), today) - first);
    changes[indexOf(from)]?.push([severity, count]);
    if (until !== null) changes[indexOf(until)]?.push([severity, -count]);
  }
  const running = new Map<Severity, number>();
  return changes.map((ofDay, index) => {
    for (const [severity, change] of ofDay) running.set(severity, (running.get(severity) ?? 0) + change);
    return {
      date: new Date((first + index) * DAY_MS).toISOString().slice(0, 10),
      open: [...running].map(([severity, count]) => ({ severity, count })),
    };
  });
}
