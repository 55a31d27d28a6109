import { audit, jsonText, lockfile, packagesOf, warningsOf } from '../../../../test/support/core-audit.js';

const auditBeside = (manifest, version = '1.2.0') =>
  audit('package-lock.json', lockfile({ a: { version } }), {
    files: [{ path: 'package.json', content: jsonText(manifest) }],
  });

it.each([
  ['1.1.0', ['a@1.1.0', 'a@1.2.0']],
  ['^2.0.0', ['a@1.2.0']],
  ['<1.2', ['a@1.2.0']],
  ['npm:other@1.2.0', ['a@1.2.0', 'other@1.2.0']],
])('is out of date when package.json asks for %s', async (a, packages) => {
  const result = await auditBeside({ dependencies: { a } });
  expect(result).toMatchObject({ complete: false, grade: 'I' });
  expect(packagesOf(result)).toEqual(packages);
  expect(warningsOf(result)).toEqual(['lockfile-out-of-date']);
});

it.each([
  ...['1.2.0', '^1', '', '*', 'latest', 'npm:a@~1.2', 'acme/a#v2', 'file:a-2.0.0.tgz'].map((a) => [
    { dependencies: { a } },
    '1.2.0',
  ]),
  [{ dependencies: { a: '*' } }, '2.0.0-rc.1'],
  [{ peerDependencies: { a: '^2' } }, '1.2.0'],
  [{ dependencies: { a: '^2' }, devDependencies: { a: '^1' } }, '1.2.0'],
])('is complete for %j locked at %s', async (manifest, version) => {
  expect(await auditBeside(manifest, version)).toMatchObject({ complete: true, warnings: [] });
});

describe('a locked package whose dependency has no entry', () => {
  const auditEntry = (more) =>
    audit('package-lock.json', lockfile({ a: { version: '1.0.0', dependencies: { b: '^1' }, ...more } }));

  it('makes the result incomplete', async () => {
    const warning = { code: 'lockfile-out-of-date', message: expect.stringContaining('require: b.') };
    expect(await auditEntry({})).toMatchObject({ complete: false, warnings: [warning] });
  });

  it.each([{ optional: true }, { bundleDependencies: ['b'] }, { optionalDependencies: { b: '^1' } }])(
    'is in order with %j',
    async (more) => expect((await auditEntry(more)).complete).toBe(true),
  );
});
