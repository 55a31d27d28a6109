import fc from 'fast-check';
import { readLockfileJson } from './legacy-tree.js';

const LOCKFILE = {
  name: 'app',
  lockfileVersion: 2,
  packages: { '': { dependencies: { a: '1' } }, 'node_modules/a': { version: '1.0.0' } },
  dependencies: { a: { version: '1.0.0', dev: true, requires: {}, dependencies: { b: { version: '2.0.0' } } }, c: {} },
};
const TEXT = `${JSON.stringify(LOCKFILE, null, 2)}\n`;
const read = (content) => readLockfileJson({ path: 'package-lock.json', content });

it.each([
  ['spaces', TEXT],
  ['CRLF', TEXT.replaceAll('\n', '\r\n')],
  ['tabs', JSON.stringify(LOCKFILE, null, '\t')],
])('leaves out the repeated tree of a file written with %s', (_, text) => {
  expect(read(text)).toEqual({ ...LOCKFILE, dependencies: undefined });
});

it.each([
  ['it is the only one with packages', { packages: { '': {} } }],
  ['the other has workspaces alone', { packages: { '': {}, web: { bin: { 'node_modules/a': 'x' } } } }],
  ['a key merely ends in "packages"', { packages: undefined, 'x"packages': LOCKFILE.packages }],
])('keeps the old tree when %s', (_, fields) => {
  const { dependencies, ...head } = LOCKFILE;
  const lockfile = { ...head, ...fields, dependencies };
  expect(read(JSON.stringify(lockfile, null, 2))).toEqual(lockfile);
});

it('accepts exactly the texts that are JSON, with the same packages', () => {
  const edit = fc.tuple(fc.nat(TEXT.length), fc.nat(3), fc.constantFrom('', ...'{}[],:"\\ \nx1', '"k": true'));
  const packagesBy = (parse, text) => {
    try {
      return JSON.stringify(parse(text).packages);
    } catch {
      return 'refused';
    }
  };
  fc.assert(
    fc.property(edit, ([at, removed, added]) => {
      const text = TEXT.slice(0, at) + added + TEXT.slice(at + removed);
      expect(packagesBy(read, text)).toBe(packagesBy(JSON.parse, text));
    }),
    { seed: 1, numRuns: 4000 },
  );
});
