import fc from 'fast-check';
import picomatch from 'picomatch';
import { foldersAbove } from '../model/file-patterns.js';
import { faultOfExcludes } from './excludes.js';
import { alternativesOf, literalPattern, pathFinder } from './path-pattern.js';

const find = (pattern, path) => pathFinder(alternativesOf(pattern))(path);
const joined = (parts, separator, maxLength) =>
  fc.array(parts, { minLength: 1, maxLength }).map((each) => each.join(separator));
const pathsOf = (characters) => joined(joined(fc.constantFrom(...characters), '', 3), '/', 4);

it('finds the outermost folder that picomatch matches', () => {
  const name = joined(fc.constantFrom('a', 'b', '*', '?', '[ab]', '[^a]', '{a,bb}', '{a,{b,ab}}', '.a'), '', 3);
  const single = name.filter((each) => !each.includes('**'));
  const pattern = fc.tuple(fc.array(fc.oneof(single, fc.constant('**')), { maxLength: 3 }), single);
  fc.assert(
    fc.property(pattern, pathsOf(['a', 'b', '.a']), ([folders, last], path) => {
      const glob = [...folders, last].join('/');
      fc.pre(alternativesOf(glob) !== undefined);
      const matches = picomatch(glob, { dot: true });
      const expected = [path, ...foldersAbove(path)].findLast((each) => matches(each));
      expect(find(`/${glob}`, path)).toBe(expected);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

it.each([
  ['docs/**', 'docs/a/package.json', 'docs'],
  ['*/**', 'package.json', undefined],
  ['*/**', 'a/package.json', 'a/package.json'],
  ['**', 'a/package.json', 'a'],
  ['a{2}', 'aa', undefined],
  ['[z-a]', 'z', undefined],
  ['../web', 'web/package.json', undefined],
])('%s finds in %s: %s', (pattern, path, found) => expect(find(pattern, path)).toBe(found));

it('writes a pattern that matches one path and no other, whatever its characters', () => {
  const paths = pathsOf([...'a*?[]{},()!+@|^$"-: é', '.a']);
  fc.assert(
    fc.property(paths, paths, (path, other) => {
      expect(find(literalPattern(path), path)).toBe(path);
      expect([undefined, path]).toContain(find(literalPattern(path), other));
    }),
    { seed: 1, numRuns: 3000 },
  );
});

// With backtracking, each of these would run for years, and so past the test's timeout.
it.each([
  ['stars in a name', `${'*a'.repeat(100)}*b`, 'a'.repeat(1000)],
  ['stars in many names', `${'*a*/'.repeat(60)}b`, `${'aaaaaaaa/'.repeat(100)}c`],
  ['folder wildcards', `${'**/a/'.repeat(80)}b`, `${'a/'.repeat(500)}c`],
  ['stars in brackets', `${'[]*]a[*'.repeat(60)}b`, '*a['.repeat(300)],
  ['unclosed classes', `${'[[:a:]'.repeat(80)}`, 'b'],
])('does not backtrack on %s', (_, pattern, path) => expect(find(pattern, path)).toBeUndefined());

it.each([
  [Array(101).fill('a'), 'more than 100 entries'],
  [['a'.repeat(513)], 'longer than 512'],
  [['{a,b}'.repeat(100)], 'too many alternatives'],
  [[`${'{a,b}'.repeat(6)}${'c'.repeat(200)}`], 'more than 8192 characters'],
])('refuses excludes past a limit (%#)', (paths, fault) => {
  expect(faultOfExcludes(paths.map((path) => ({ path, reason: 'r' })))).toContain(fault);
});
