import fc from 'fast-check';
import { DEFINITIONS } from '../ecosystems/index.js';
import { intervalsOf } from './osv-ranges.js';
import { holds, parseInterval } from './version-intervals.js';

/** Both in ascending order, so that the oracle can compare positions instead of versions. */
const LADDERS = {
  npm: [
    '0.0.0-a',
    '0.0.0',
    '0.9.0',
    '1.0.0-2',
    '1.0.0-10',
    '1.0.0-rc',
    '1.0.0',
    '1.2.0',
    '1.10.0',
    '2.0.0-0',
    '2.0.0',
    '10.0.0',
  ],
  nuget: [
    '0.0.0-a',
    '0.0.1',
    '1.0-a',
    '1.0-B',
    '1.0',
    '1.0.0.1-beta',
    '1.0.0.1',
    '1.0.0.10',
    '1.2',
    '1.10',
    '2',
    '10.0',
  ],
};

const eventsOf = (text) =>
  text.split(' ').map((event) => ({ kind: event.split(':')[0], version: event.split(':')[1] }));
const covers = (scheme, intervals, text) =>
  intervals.some((interval) => holds(scheme, parseInterval(scheme, interval), scheme.parse(text)));

// The pseudo-code of the OSV schema. Position -1 is `introduced: "0"`.
function naive({ ranges, listed }, position) {
  const inRange = ({ events, limits }) => {
    if (limits.length > 0 && !limits.some((limit) => position < limit)) return false;
    let affected = false;
    for (const { kind, at } of events.toSorted((a, b) => a.at - b.at)) {
      if (kind === 'introduced' && position >= at) affected = true;
      if (kind === 'fixed' && position >= at) affected = false;
      if (kind === 'last_affected' && position > at) affected = false;
    }
    return affected;
  };
  return listed.includes(position) || ranges.some(inRange);
}

const position = fc.nat(11);
const event = fc.oneof(
  fc.record({ kind: fc.constant('introduced'), at: fc.integer({ min: -1, max: 11 }) }),
  fc.record({ kind: fc.constantFrom('fixed', 'last_affected'), at: position }),
);
const range = fc.record({
  events: fc
    .uniqueArray(event, { selector: ({ at }) => at, maxLength: 6 })
    .filter((all) => all.some(({ kind }) => kind === 'introduced')),
  limits: fc.oneof(fc.constant([]), fc.array(position, { maxLength: 2 })),
});
const entry = fc.record({ ranges: fc.array(range, { maxLength: 3 }), listed: fc.array(position, { maxLength: 2 }) });

describe.each(['npm', 'nuget'])('%s', (ecosystem) => {
  const [scheme, ladder] = [DEFINITIONS[ecosystem].versions, LADDERS[ecosystem]];
  const spell = ({ ranges, listed }) => ({
    ranges: ranges.map(({ events, limits }) =>
      [...events, ...limits.map((at) => ({ kind: 'limit', at }))].map(({ kind, at }) => ({
        kind,
        version: ladder[at] ?? '0',
      })),
    ),
    versions: listed.map((at) => ladder[at]),
  });

  it('covers exactly the versions that the OSV algorithm calls affected', () => {
    fc.assert(
      fc.property(entry, (drawn) => {
        const intervals = intervalsOf(scheme, spell(drawn));
        return ladder.every((text, at) => covers(scheme, intervals, text) === naive(drawn, at));
      }),
      { seed: 2, numRuns: 1000 },
    );
  });

  it('loses no affected version when a bound cannot be read', () => {
    fc.assert(
      fc.property(fc.uniqueArray(position, { minLength: 1, maxLength: 6 }), fc.nat(), (positions, pick) => {
        const events = positions
          .toSorted((a, b) => a - b)
          .map((at, i) => ({ kind: i % 2 ? 'fixed' : 'introduced', at }));
        const drawn = { ranges: [{ events, limits: [] }], listed: [] };
        const damaged = spell(drawn);
        damaged.ranges[0][pick % events.length].version = 'next';
        const intervals = intervalsOf(scheme, damaged);
        return ladder.every((text, at) => covers(scheme, intervals, text) || !naive(drawn, at));
      }),
      { seed: 2, numRuns: 500 },
    );
  });
});

it.each([
  ['last_affected:1.0.0 introduced:1.0.0', undefined, [['1.0.0', '1.0.0', 'through']]],
  ['introduced:2.0.0 introduced:1.0.0 fixed:2.0.0', undefined, [['1.0.0', '2.0.0', 'fixed'], ['2.0.0']]],
  ['introduced:1.90 fixed:v2', undefined, [['1.90.0', '2.0.0', 'fixed']]],
  ['fixed:1.0.0', undefined, [['', '1.0.0', 'fixed']]],
  ['introduced:0 limit:*', undefined, [['']]],
  ['introduced:0', '< 0.19.3', [['', '0.19.3', 'below']]],
  ['introduced:0', '<= 29.0', [['', '29.0.0', 'through']]],
  ['introduced:0 fixed:2.0.0', '<= 1.0.0', [['', '2.0.0', 'fixed']]],
  ['introduced:2.0.0', '< 2.0.0', [['2.0.0']]],
  ['introduced:0', '< soon', [['']]],
])('reads %s with the hint %s', (events, lastKnown, expected) => {
  expect(intervalsOf(DEFINITIONS.npm.versions, { ranges: [eventsOf(events)], versions: [], lastKnown })).toEqual(
    expected,
  );
});
