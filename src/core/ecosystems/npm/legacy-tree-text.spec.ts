import { audit, failure } from '../../../../test/support/core-audit.js';
import { withoutLegacyTree } from './legacy-tree-text.js';

const dependencies = { a: { version: '1.0.0' }, old: { version: '2.0.0' } };
const packages = { '': { dependencies: { a: '1' } }, 'node_modules/a': { version: '1.0.0' } };
const textOf = (lockfile) => JSON.stringify({ name: 'app', lockfileVersion: 2, ...lockfile }, null, 2);
const lighten = (content, path = 'web/package-lock.json') => withoutLegacyTree({ path, content }).content;

it.each(['\n', '\r\n'])('gives a shorter file with the same result (%j)', async (end) => {
  const text = textOf({ packages, dependencies }).replaceAll('\n', end);
  expect(lighten(text)).not.toContain('old');
  expect(await audit('package-lock.json', lighten(text))).toEqual(await audit('package-lock.json', text));
});

it('leaves alone a file that needs its old tree, is broken there, or is no lockfile', () => {
  const whole = textOf({ packages, dependencies });
  for (const text of [textOf({ packages: { '': {} }, dependencies }), whole.slice(0, -9)]) {
    expect(lighten(text)).toBe(text);
  }
  expect(lighten(whole, 'package.json')).toBe(whole);
});

it('never turns a file that only seems to have packages into an empty one', async () => {
  const text = lighten(textOf({ packages: { '': { name: 'node_modules/a' } }, dependencies }));
  await expect(audit('package-lock.json', text)).rejects.toMatchObject(failure('invalid', /no locked entries/));
});
