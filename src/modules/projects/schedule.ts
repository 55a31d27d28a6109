import { DAY_MS } from '../../core/model/units.js';

export const SCHEDULES = ['daily', 'weekly'] as const;
export type Schedule = (typeof SCHEDULES)[number];

const PERIOD_MS: Record<Schedule, number> = { daily: DAY_MS, weekly: 7 * DAY_MS };

/** The first run after `now`, at the time of day of `due`. Missed runs are not made up. */
export function nextRun(schedule: Schedule, now: Date, due = now): Date {
  const period = PERIOD_MS[schedule];
  return new Date(due.getTime() + (Math.floor((now.getTime() - due.getTime()) / period) + 1) * period);
}
