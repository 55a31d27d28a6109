import { parseNugetRange } from './version-range.js';

const FEED = [
  '3.0.0',
  '0.9.0-beta',
  '1.0.0',
  '1.1.0',
  '1.1.1',
  '1.1.2-beta',
  '1.2.0-rc.1',
  '1.2.0-rc.2',
  '2.0.0',
  '3.1.0-beta',
  'junk',
];

it.each([
  ['1.0', '1.0.0'],
  ['1.0.5', '1.1.0'],
  ['[1.1]', '1.1.0'],
  ['[1.5]', undefined],
  ['(1.0,)', '1.1.0'],
  ['(,2.0]', '1.0.0'],
  ['(, )', '1.0.0'],
  [' [ 1.1.2 , 3.0 ) ', '2.0.0'],
  ['1.1.2-alpha', '1.1.2-beta'],
  ['*', '3.0.0'],
  ['1.*', '1.1.1'],
  ['*-*', '3.1.0-beta'],
  ['1.1.*-*', '1.1.2-beta'],
  ['1.*-RC.*', '1.2.0-rc.2'],
  ['1.2.0-rc.*', '1.2.0-rc.2'],
  ['[1.*,3.0)', '1.1.1'],
  ['1.5.*', '2.0.0'],
  ['4.*', undefined],
])('restores %j as %s', (range, expected) => expect(parseNugetRange(range).bestMatch(FEED)).toBe(expected));

it('lets a floating label reach the stable version', () => {
  expect(parseNugetRange('1.2.0-rc.*').bestMatch([...FEED, '1.2.0'])).toBe('1.2.0');
});

it.each([
  ['[1.0.0,2.0.0)', '2.0.0-beta', true],
  ['[1.0.0,2.0.0)', '2.0', false],
  ['(1.0,2.0]', '1.0.0.0', false],
  ['(1.0,2.0]', '2.0', true],
  ['1.0', '9.0', true],
])('%s containing %s is %s', (range, version, expected) =>
  expect(parseNugetRange(range).contains(version)).toBe(expected),
);

it('names the version that restore prefers only where no list is needed', () => {
  const preferred = ['1.0', '[1.0]', '[1.0,2.0)', '(1.0,)', '(,2.0]', '1.*'].map(
    (text) => parseNugetRange(text).preferredVersion,
  );
  expect(preferred).toEqual(['1.0.0', '1.0.0', '1.0.0', undefined, undefined, undefined]);
});

it.each([
  '',
  '(1.0)',
  '[1.0)',
  '[3.0.*]',
  '1.*.0',
  '[2.0,1.0]',
  '(1.0,1.0]',
  '^1.0.0',
  '[1,2,3]',
  '[1.0,2.*]',
  '1.*-rc',
  '[1.0',
])('refuses %j', (text) => expect(parseNugetRange(text)).toBeUndefined());
