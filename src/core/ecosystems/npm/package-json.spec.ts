import { audit, failure, fieldOf, packagesOf, vulnerability, warningsOf } from '../../../../test/support/core-audit.js';

const auditSpecifier = (specifier) => audit('package.json', { dependencies: { a: specifier } });

it.each([
  ['1.2.3', 'a@1.2.3'],
  [' =1.2.3 ', 'a@1.2.3'],
  ['v1.2.3-rc.1+build', 'a@1.2.3-rc.1'],
  ['npm:@s/real@1.2.3', '@s/real@1.2.3'],
])('audits the pin %j, but never calls the result complete', async (specifier, expected) => {
  const result = await auditSpecifier(specifier);
  expect(packagesOf(result)).toEqual([expected]);
  expect(result).toMatchObject({ grade: 'I', complete: false, warnings: [{ code: 'direct-only' }] });
});

it.each([
  ...['^1.2.3', '~1.2.3', '1.2', '1.2.x', '1.2.3 - 2.0.0', '1.2.3 || 2.0.0', '*', '', 'latest', 'catalog:'].map(
    (specifier) => [specifier, 'not-pinned'],
  ),
  ...['owner/a#v1.2.3', 'git+https://git.example/a.git', 'file:../a', '../a'].map((each) => [
    each,
    'not-from-registry',
  ]),
  ['https://cdn.example/a.tgz', 'no-version'],
  ['not a range!', 'invalid'],
  [null, 'invalid'],
])('lists %j as %s', async (specifier, reason) => {
  expect(await auditSpecifier(specifier)).toMatchObject({ reports: [], unresolved: [{ id: 'a', reason }] });
});

it('lists an alias with a range under its real name', async () => {
  const { unresolved } = await auditSpecifier('npm:real@^1');
  expect(unresolved).toEqual([{ id: 'real', requested: 'npm:real@^1', reason: 'not-pinned' }]);
});

it.each(['workspace:*', 'file:packages/a', './a'])("does not list the project's own %s", async (specifier) => {
  expect(await auditSpecifier(specifier)).toMatchObject({ reports: [], unresolved: [], complete: false });
});

it('reads every section, with lines', async () => {
  const manifest = {
    dependencies: { a: '1.0.0', b: '1.0.0' },
    optionalDependencies: { b: '2.0.0' },
    devDependencies: { a: '1.0.0', c: '1.0.0' },
    peerDependencies: { c: '^1', d: '1.0.0' },
  };
  const result = await audit('package.json', manifest, { advisories: { 'b@2.0.0': [vulnerability('1')] } });
  expect(packagesOf(result)).toEqual(['a@1.0.0', 'b@2.0.0', 'c@1.0.0', 'd@1.0.0']);
  expect(fieldOf(result, 'dev')).toEqual({ a: false, b: false, c: true, d: false });
  expect(result.reports[1]).toMatchObject({ direct: true, sources: [{ path: 'package.json', line: 7 }] });
  expect(result.unresolved).toEqual([]);
});

it('is complete without dependencies, unless workspaces may have some', async () => {
  expect(await audit('package.json', { name: 'app' })).toMatchObject({ complete: true, grade: 'A' });
  expect(warningsOf(await audit('package.json', { workspaces: ['*'] }))).toContain('direct-only');
});

it.each([[{}], [[]], [{ compilerOptions: {} }], [{ name: 'a', lockfileVersion: 3 }], [{ dependencies: ['a'] }]])(
  'refuses %j rather than calling it clean',
  async (content) => {
    await expect(audit('package.json', content)).rejects.toMatchObject(failure('invalid', /is not a package.json/));
  },
);
