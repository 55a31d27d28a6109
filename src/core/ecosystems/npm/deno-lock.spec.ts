import {
  failure,
  fieldOf,
  lockfile,
  packagesOf,
  runAuditWithInventory,
  tableSources,
  warningsOf,
} from '../../../../test/support/core-audit.js';
import { auditTree, messageOf, reportOf } from '../../../../test/support/core-tree.js';

const OLD_PACKAGES = {
  '@s/a@1.0.0_b_c@2.0.0': { dependencies: { alias: 'b_c@2.0.0' } },
  'b_c@2.0.0': { dependencies: {} },
};
const NEW_TABLES = {
  specifiers: { 'npm:@s/a@1': '1.0.0_b_c@2.0.0' },
  npm: { '@s/a@1.0.0_b_c@2.0.0': { dependencies: ['alias@npm:b_c@2.0.0'] }, 'b_c@2.0.0': {} },
};

it.each([
  ['2', { npm: { specifiers: { '@s/a@1': '@s/a@1.0.0_b_c@2.0.0' }, packages: OLD_PACKAGES } }, 13],
  ['3', { packages: { specifiers: { 'npm:@s/a@1': 'npm:@s/a@1.0.0_b_c@2.0.0' }, npm: OLD_PACKAGES } }, 13],
  ['4', NEW_TABLES, 12],
  ['5', NEW_TABLES, 12],
])('reads version %s', async (version, tables, line) => {
  const result = await auditTree({ 'deno.lock': { version, ...tables } });
  expect(packagesOf(result)).toEqual(['@s/a@1.0.0', 'b_c@2.0.0']);
  expect(fieldOf(result, 'direct')).toEqual({ '@s/a': true, b_c: false });
  expect(reportOf(result, 'b_c')).toMatchObject({ sources: [{ line }], paths: [['@s/a@1.0.0', 'b_c@2.0.0']] });
  expect(result).toMatchObject({ complete: true, warnings: [] });
});

const lockOfA = (more = {}) => ({ version: '5', specifiers: { 'npm:a@1': '1.2.0' }, npm: { 'a@1.2.0': {} }, ...more });

it('names JSR packages and remote modules, and checks what they take from npm', async () => {
  const remote = [
    'https://deno.land/std@0.200.0/path/mod.ts',
    'https://deno.land/std@0.200.0/fs/mod.ts',
    'https://esm.sh/preact@10',
    'https://esm.sh/v135/preact@10.1.0/denonext/preact.mjs',
    'https://unpkg.com/@s/b@2.0.0?module',
    'https://esm.sh/gh/octo/ui@1.0.0',
  ];
  const jsr = { '@std/x@1.0.0': { dependencies: ['npm:a'] } };
  const result = await auditTree({
    'deno.lock': lockOfA({ jsr, remote: Object.fromEntries(remote.map((url) => [url, ''])) }),
  });
  expect(packagesOf(result)).toEqual(['@s/b@2.0.0', 'a@1.2.0', 'preact@10.1.0']);
  expect(fieldOf(result, 'direct')).toEqual({ '@s/b': null, a: false, preact: null });
  expect(result.unresolved.map(({ id }) => id)).toEqual(['https://deno.land/std@0.200.0', remote[5], 'jsr:@std/x']);
  expect(result.complete).toBe(true);
});

it('reads the addresses of other CDNs, and one that is declared but not yet locked', async () => {
  const remote = [
    'https://cdn.skypack.dev/b@2',
    'https://cdn.skypack.dev/-/b@v2.0.0-rc.1-0123456789abcdeABCDE/dist=es2019,mode=imports/optimized/b.js',
    'https://dev.jspm.io/npm:c@3.0.0/index.js',
    'https://esm.sh/%40s/d@4.0.0',
  ];
  const result = await auditTree({
    'deno.lock': lockOfA({ remote: Object.fromEntries(remote.map((url) => [url, ''])) }),
    'deno.json': { imports: { e: 'https://esm.sh/e@5.0.0' } },
  });
  expect(packagesOf(result)).toEqual(['@s/d@4.0.0', 'a@1.2.0', 'b@2.0.0-rc.1', 'c@3.0.0', 'e@5.0.0']);
  expect(result.complete).toBe(true);
});

it('applies malware records to a package whatever its download address', async () => {
  const content = JSON.stringify(lockOfA({ npm: { 'a@1.2.0': { tarball: 'https://forge.example/download/7' } } }));
  const { inventory } = await runAuditWithInventory({ manifests: [{ path: 'deno.lock', content }] }, tableSources());
  expect(inventory.packages).toMatchObject([{ name: 'a', origin: 'registry' }]);
});

it('compares overrides with those that the lockfile records', async () => {
  const overrides = { a: '1.1.0' };
  const manifest = { dependencies: { a: '1' }, overrides };
  const added = await auditTree({ 'deno.lock': lockOfA(), 'package.json': manifest });
  expect([packagesOf(added), added.complete]).toEqual([['a@1.1.0', 'a@1.2.0'], false]);
  const applied = {
    specifiers: { 'npm:a@1': '1.1.0' },
    npm: { 'a@1.1.0': {} },
    workspace: { packageJson: { overrides } },
  };
  expect((await auditTree({ 'deno.lock': lockOfA(applied), 'package.json': manifest })).complete).toBe(true);
});

it('names an optional dependency that is not locked', async () => {
  const result = await auditTree({ 'deno.lock': lockOfA(), 'package.json': { optionalDependencies: { extra: '1' } } });
  expect(JSON.stringify(result.warnings)).toContain('extra');
});

it('covers the deno.json and package.json of each member', async () => {
  const result = await auditTree({
    'deno.lock': lockOfA({ workspace: { members: { web: {}, ui: {} } } }),
    'deno.jsonc': '{ // Nothing here.\n}',
    'web/package.json': { devDependencies: { a: '^1.1.0', ui: '^1.0.0' } },
    'ui/package.json': { name: 'ui' },
  });
  expect(result).toMatchObject({ complete: true, warnings: [], reports: [{ id: 'a', direct: true, dev: true }] });
});

it.each([
  ['deno.json', { imports: { 'a/': 'npm:/a@^2/' } }, /lacks.*: a/],
  ['deno.json', { imports: { b: 'npm:b@1' } }, /lacks.*: b/],
  ['package.json', { dependencies: { a: '1.3.0' } }, /lacks.*: a/],
  ['package.json', { dependencies: { b: '1' } }, /lacks.*: b/],
])('notices that %s has changed to %j', async (path, content, message) => {
  const result = await auditTree({ 'deno.lock': lockOfA(), [path]: content });
  expect(messageOf(result, 'lockfile-out-of-date')).toMatch(message);
  expect(result.complete).toBe(false);
});

it("leaves a package.json to another package manager's lockfile", async () => {
  const manifest = { dependencies: { b: '1.0.0' } };
  const result = await auditTree({
    'deno.lock': lockOfA({ workspace: { packageJson: { dependencies: ['npm:b@1.0.0'] } } }),
    'package.json': manifest,
    'package-lock.json': lockfile({ b: { version: '1.0.0' } }, manifest),
  });
  expect(packagesOf(result)).toEqual(['a@1.2.0', 'b@1.0.0']);
  expect(result.complete).toBe(true);
});

it('does not cover a package.json with a lockfile that holds nothing of npm', async () => {
  const result = await auditTree({ 'deno.lock': { version: '5' }, 'package.json': { dependencies: { b: '1.0.0' } } });
  expect(packagesOf(result)).toEqual(['b@1.0.0']);
  expect(result.complete).toBe(false);
});

it('is incomplete when a requirement is missing or the version is unknown', async () => {
  const result = await auditTree({
    'deno.lock': lockOfA({ version: '6', npm: { 'a@1.2.0': { dependencies: ['b'] } } }),
  });
  expect(warningsOf(result)).toEqual(['unknown-lockfile-version', 'lockfile-out-of-date']);
});

it.each([{}, { version: '5', npm: [] }])('refuses %j', async (content) => {
  await expect(auditTree({ 'deno.lock': content })).rejects.toMatchObject(failure('invalid', /not a Deno lockfile/));
});

describe('a deno.json without a lockfile', () => {
  it('has its pins checked, and is incomplete', async () => {
    const result = await auditTree({
      'deno.json': { imports: { a: 'npm:a@1.0.0/sub', own: './own.ts' }, importMap: './import_map.json' },
      'import_map.json': { scopes: { './': { b: 'npm:b@^2' } } },
    });
    expect(result.reports).toMatchObject([{ id: 'a', installedVersion: '1.0.0', sources: [{ line: 3 }] }]);
    expect(result).toMatchObject({ complete: false, unresolved: [{ id: 'b', reason: 'not-pinned' }] });
    expect(messageOf(result, 'direct-only')).toMatch(/deno install/);
  });

  it.each([
    [{ imports: { oak: 'jsr:@oak/oak@17' } }, 'direct-only', /JSR.* Run deno install/],
    [{ importMap: 'maps/web.json' }, 'missing-import', /maps.web.json was not read/],
    [{ lock: false, imports: { a: 'npm:a@1' } }, 'direct-only', /Remove its "lock" setting/],
  ])('is incomplete with %j', async (content, code, message) => {
    const result = await auditTree({ 'deno.json': content });
    expect([result.complete, messageOf(result, code)]).toEqual([false, expect.stringMatching(message)]);
  });

  it('is complete with the standard library alone', async () => {
    expect((await auditTree({ 'deno.json': { imports: { path: 'jsr:@std/path@1' } } })).complete).toBe(true);
  });

  it('is complete if it imports nothing from npm', async () => {
    const result = await auditTree({ 'deno.json': { tasks: { dev: 'deno run npm:vite' } }, 'empty/deno.json': '' });
    expect(result.complete).toBe(true);
  });
});
