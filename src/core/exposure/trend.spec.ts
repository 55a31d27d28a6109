import { DAY_MS } from '../model/units.js';
import { Decisions } from '../triage/decisions.js';
import { openByDay, unsuppressedSpans } from './trend.js';

const FINDING = { projectId: 'shop', ecosystem: 'npm', name: 'alpha', ids: ['GHSA-1'] };
const noonOf = (day) => (day + 0.5) * DAY_MS;

function decision(day, { ended, expires, ...fields } = {}) {
  return {
    ...{ id: `${day}`, projectId: null, ecosystem: null, package: null, ids: ['GHSA-1'], state: 'accepted_risk' },
    decidedAt: noonOf(day),
    endedAt: ended ? noonOf(ended) : null,
    expiresAt: expires ? new Date(noonOf(expires)).toISOString() : null,
    ...fields,
  };
}

it.each([
  ['a decision', [decision(3)], '110000'],
  ['a decision from before the finding', [decision(0)], '000000'],
  ['an edited decision', [decision(2, { ended: 5 }), decision(5)], '100000'],
  ['a decision that was taken back', [decision(2, { ended: 4 })], '100111'],
  ['an expired decision', [decision(2, { expires: 5 })], '100011'],
  ['a decision that will expire', [decision(2, { expires: 9 })], '100000'],
  ['a decision for another package', [decision(2, { package: 'beta' })], '111111'],
  ["a project's exception", [decision(2), decision(3, { projectId: 'shop', state: 'open', expires: 5 })], '101100'],
])('counts the days on which a finding was not suppressed, with %s', (_, decisions, expected) => {
  const span = { ...FINDING, severity: 'High', count: 1, from: 1, until: null };
  const days = openByDay(unsuppressedSpans(span, new Decisions(decisions), noonOf(6)), 30, noonOf(6));
  expect(days.map(({ open }) => open[0].count).join('')).toBe(expected);
});
