import fc from 'fast-check';
import semver from 'semver';
import { npmVersions } from './version.js';

const order = (a, b) => Math.sign(npmVersions.compare(npmVersions.parse(a), npmVersions.parse(b)));

const part = fc.oneof(
  fc.nat(12).map(String),
  fc.constantFrom('alpha', 'Alpha', 'beta', 'rc1', 'rc10', '0a', '-', '1-x'),
);
const version = fc
  .tuple(
    fc.array(fc.constantFrom(0, 2, 10), { minLength: 3, maxLength: 3 }),
    fc.array(part, { maxLength: 3 }),
    fc.boolean(),
  )
  .map(
    ([numbers, label, build]) =>
      `${numbers.join('.')}${label.length ? '-' : ''}${label.join('.')}${build ? '+b.1' : ''}`,
  );

it('orders versions as the semver package does', () => {
  fc.assert(
    fc.property(fc.array(version, { minLength: 30, maxLength: 30 }), (versions) =>
      versions.every((a) => versions.every((b) => order(a, b) === semver.compare(a, b))),
    ),
    { seed: 1, numRuns: 30 },
  );
});

it.each([
  ['v1.2.3', '1.2.3'],
  [' =1.2.3 ', '1.2.3'],
  ['1.02.3', '1.2.3'],
  ['1.2.3beta', '1.2.3-beta'],
  ['1.2.3-rc.01', '1.2.3-rc.1'],
  ['1.2.3+build.5', '1.2.3'],
])('reads %j as %s', (loose, strict) => {
  expect(npmVersions.parse(loose)).toEqual(npmVersions.parse(strict));
});

it('tells apart numeric labels that are too long for a double', () => {
  expect(order('1.0.0-20240101000000000001', '1.0.0-20240101000000000002')).toBe(-1);
});

it.each([
  '',
  '1',
  '1.2',
  '1.2.x',
  '^1.2.3',
  '1.2.3.4',
  '1.2.3-',
  'latest',
  '99999999999999999.0.0',
  `1.0.0-${'a'.repeat(300)}`,
])('refuses %j', (text) => expect(npmVersions.parse(text)).toBeUndefined());
