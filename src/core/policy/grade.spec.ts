import fc from 'fast-check';
import { gradeOf, scoreOf } from './grade.js';

const KINDS = ['Critical', 'High', 'Moderate', 'Low', 'typosquats', 'licenseIssues'];
const NONE = Object.fromEntries(KINDS.map((kind) => [kind, 0]));
const count = fc.oneof(fc.constant(0), fc.nat(3), fc.nat(5000));
const counts = fc.record(Object.fromEntries(KINDS.map((kind) => [kind, count])));
const score = ({ typosquats, licenseIssues, ...vulnerabilities }, malware = false) =>
  scoreOf({ vulnerabilities, typosquats, licenseIssues, malware });
const forAll = (check) => fc.assert(fc.property(counts, fc.constantFrom(...KINDS), check), { seed: 1, numRuns: 500 });
const oneMore = (found, kind) => ({ ...found, [kind]: found[kind] + 1 });

it('gives 100 exactly when nothing was found', () => {
  expect(score(NONE)).toBe(100);
  forAll((found, kind) => score(oneMore(found, kind)) < 100 && score(oneMore(NONE, kind)) < 100);
});

it('never raises the score for one more finding', () => {
  forAll((found, kind) => score(oneMore(found, kind)) <= score(found));
});

it('gives 0 exactly with malware', () => {
  forAll((found) => score(found, true) === 0 && score(found) > 0);
});

it.each(KINDS)('tells 20 findings from 200 of the kind %s', (kind) => {
  expect(score({ ...NONE, [kind]: 20 })).toBeGreaterThan(score({ ...NONE, [kind]: 200 }));
});

it('rules out A with a High, and A and B with a Critical', () => {
  forAll((found) => 'BCDF'.includes(gradeOf(score(oneMore(found, 'High')), true)));
  forAll((found) => 'CDF'.includes(gradeOf(score(oneMore(found, 'Critical')), true)));
});

it.each([
  [100, 'A', 'I'],
  [90, 'A', 'I'],
  [89, 'B', 'B'],
  [75, 'B', 'B'],
  [74, 'C', 'C'],
  [60, 'C', 'C'],
  [59, 'D', 'D'],
  [40, 'D', 'D'],
  [39, 'F', 'F'],
  [0, 'F', 'F'],
])('grades %i as %s, and as %s when incomplete', (points, complete, incomplete) => {
  expect([gradeOf(points, true), gradeOf(points, false)]).toEqual([complete, incomplete]);
});
