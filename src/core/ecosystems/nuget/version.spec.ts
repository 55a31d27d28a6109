import fc from 'fast-check';
import semver from 'semver';
import { isPrerelease, normalizeNugetVersion, nugetVersions } from './version.js';

const order = (a, b) => Math.sign(nugetVersions.compare(nugetVersions.parse(a), nugetVersions.parse(b)));

const spell = ({ numbers, label }) => `${numbers.join('.')}${label}`;
const version = fc.record({
  numbers: fc.array(fc.constantFrom(0, 2, 10), { minLength: 1, maxLength: 4 }),
  label: fc
    .array(fc.constantFrom('0', '2', '10', 'a', 'B', 'b', 'rc2', 'RC10', '0a'), { maxLength: 3 })
    .map((parts) => (parts.length ? `-${parts.join('.')}` : '')),
});

it('orders by four numbers, then as SemVer orders the lower-cased label', () => {
  const expected = (a, b) =>
    Math.sign([0, 1, 2, 3].map((i) => (a.numbers[i] ?? 0) - (b.numbers[i] ?? 0)).find(Boolean) ?? 0) ||
    semver.compare(`1.0.0${a.label.toLowerCase()}`, `1.0.0${b.label.toLowerCase()}`);
  fc.assert(
    fc.property(fc.array(version, { minLength: 30, maxLength: 30 }), (versions) =>
      versions.every((a) => versions.every((b) => order(spell(a), spell(b)) === expected(a, b))),
    ),
    { seed: 1, numRuns: 30 },
  );
});

it('keeps a version in its place when normalising it', () => {
  fc.assert(
    fc.property(version.map(spell), (text) => order(text, normalizeNugetVersion(text)) === 0),
    { seed: 1 },
  );
});

it.each([
  ['1.0.0', '1.0.0.1-beta'],
  ['1.0.0-rc.2', '1.0.0-rc.10'],
  ['1.0.0-alpha10', '1.0.0-alpha2'],
  ['1.0.0-1', '1.0.0-a'],
  ['1.0.0-a', '1.0.0-B'],
])('puts %s below %s', (a, b) => expect(order(a, b)).toBe(-1));

it.each([
  ['1', '1.0.0'],
  [' 1.01.1 ', '1.1.1'],
  ['1.00.0.1', '1.0.0.1'],
  ['1.0.0.0-RC.1', '1.0.0-RC.1'],
  ['1.0.7+r3456', '1.0.7'],
])('normalises %j to %s', (text, normal) => expect(normalizeNugetVersion(text)).toBe(normal));

it.each(['', 'v1.2.3', '1.2.3.4.5', '1.0.0-', '1.0.0-rc.01', '2147483648.0.0', '1.*'])('refuses %j', (text) => {
  expect(normalizeNugetVersion(text)).toBeUndefined();
});

it('does not take a dash in the metadata for a prerelease', () => {
  expect(['1.0.0-a', '1.0.0+a-b'].map(isPrerelease)).toEqual([true, false]);
});
