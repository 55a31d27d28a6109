import { failure, fieldOf, packagesOf } from '../../../../test/support/core-audit.js';
import { auditManifests, auditTree, reportOf, searchTree } from '../../../../test/support/core-tree.js';

const RUNTIME = 'Microsoft.NETCore.App.Runtime.linux-x64';
const DEPS = {
  runtimeTarget: { name: '.NETCoreApp,Version=v8.0/linux-x64' },
  libraries: {
    'App/1.0.0': { type: 'project' },
    'A/1.0.0': { type: 'package' },
    'B/2.0.0': { type: 'package' },
    'Vendor/3.0.0.0': { type: 'reference' },
    [`runtimepack.${RUNTIME}/8.0.1`]: { type: 'runtimepack' },
  },
  targets: {
    '.NETCoreApp,Version=v8.0': {},
    '.NETCoreApp,Version=v8.0/linux-x64': {
      'App/1.0.0': { dependencies: { A: '1.0.0', Trimmed: '1.0.0', [`runtimepack.${RUNTIME}`]: '8.0.1' } },
      'A/1.0.0': { dependencies: { b: '1.5.0' } },
      'B/2.0.0': {},
      [`runtimepack.${RUNTIME}/8.0.1`]: {},
    },
  },
};
const PROJECT =
  '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup></Project>';

it('reads the packages and the runtime that an application ships', async () => {
  const result = await auditTree({ 'App.deps.json': DEPS });
  expect(packagesOf(result)).toEqual(['A@1.0.0', 'B@2.0.0', `${RUNTIME}@8.0.1`]);
  expect(fieldOf(result, 'direct')).toEqual({ A: true, B: false, [RUNTIME]: true });
  expect(reportOf(result, 'B')).toMatchObject({ dev: false, sources: [{ line: 12 }], paths: [['A@1.0.0', 'B@2.0.0']] });
  expect(result).toMatchObject({ complete: true, unresolved: [{ id: 'Vendor', reason: 'not-from-registry' }] });
});

it.each([
  ['src/bin/Debug/net8.0/App.deps.json', 0],
  ['artifacts/bin/App/debug/App.deps.json', 0],
  ['publish/App.deps.json', 3],
  ['tools/bin/Other.deps.json', 3],
])('beside a project, takes from %s %i packages', async (path, count) => {
  const files = { 'src/App.csproj': PROJECT, [path]: DEPS };
  expect((await auditTree(files)).packageCount).toBe(count);
  expect((await auditManifests((await searchTree(files)).files)).packageCount).toBe(count);
});

it("passes over another tool's file in a search, and refuses one that lists nothing", async () => {
  expect((await searchTree({ 'contracts.deps.json': { imports: [] } })).files).toEqual([]);
  const audit = auditTree({ 'App.deps.json': { runtimeTarget: {} } });
  await expect(audit).rejects.toMatchObject(failure('invalid', /no "libraries"/));
});
