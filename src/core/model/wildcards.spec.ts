import fc from 'fast-check';
import { wildcardTest } from './wildcards.js';

it('matches the paths that the equivalent regular expression matches', () => {
  const name = (characters) => fc.string({ unit: fc.constantFrom(...characters), minLength: 1, maxLength: 4 });
  const names = (each) => fc.array(each, { minLength: 1, maxLength: 4 });
  const source = (part) =>
    part === '**' ? '(?:[ab]+/)*' : `${part.replaceAll('?', '[ab]').replaceAll('*', '[ab]*')}/`;
  fc.assert(
    fc.property(names(fc.oneof(name('ab**?'), fc.constant('**'))), names(name('ab')), (pattern, path) => {
      const expected = new RegExp(`^${pattern.map(source).join('')}$`).test(`${path.join('/')}/`);
      expect(wildcardTest(pattern.join('/'))(path)).toBe(expected);
    }),
    { seed: 1, numRuns: 3000 },
  );
});
