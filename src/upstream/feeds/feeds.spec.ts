import { dueAt } from './feeds.js';

const HOUR = 3_600_000;

it.each([
  [0, HOUR, HOUR],
  [1, HOUR, 10_000],
  [3, HOUR, 40_000],
  [5000, HOUR, HOUR / 4],
  [3, 2000, 2000],
])('after %i failures, with a period of %i ms, waits %i ms', (failures, periodMs, waitMs) => {
  expect(dueAt({ endedAt: 500, failures }, periodMs)).toBe(500 + waitMs);
});

it('is due at once when a sync never ran or never ended', () => {
  expect([dueAt(undefined, HOUR), dueAt({ endedAt: null, failures: 0 }, HOUR)]).toEqual([0, 0]);
});
