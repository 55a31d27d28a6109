import { audit, failure, fieldOf, packagesOf, warningsOf } from '../../../../test/support/core-audit.js';
import { imported, items, project, properties, reference } from '../../../../test/support/msbuild.js';
import { lockOf } from '../../../../test/support/restored-files.js';
import { registryOf, SAVED, scanFolder } from '../../../../test/support/scan-folder.js';

const CODE = 'Console.WriteLine("secret");\n';
const APP = `#!/usr/bin/env dotnet\n/* A\n#:package InComment@1.0\n*/\n#nullable enable\n  #:package  A @ 1.0 \n// B\n#:property V=2.0\n#:package B@$(V)\n${CODE}`;

it.each([['UTF-8', undefined], ...SAVED])(
  'finds the packages and their lines in a file saved with %s',
  async (_, save) => {
    const result = await scanFolder({ 'tools/run.CS': APP }, { save });
    expect(packagesOf(result)).toEqual(['A@1.0.0', 'B@2.0.0']);
    expect(fieldOf(result, 'sources')).toEqual({
      A: [{ path: 'tools/run.CS', line: 6 }],
      B: [{ path: 'tools/run.CS', line: 9 }],
    });
    expect(result.request.manifests[0].content).not.toContain('secret');
  },
);

it('advises a lock file, since restore leaves no assets file beside an app', async () => {
  const { warnings } = await scanFolder({ 'a.cs': '#:package A@1.0' });
  expect(warnings.find(({ code }) => code === 'direct-only').message).toContain('RestorePackagesWithLockFile=true');
});

it('finds directives below a long licence', async () => {
  const licence = '// All rights reserved.\n'.repeat(1000);
  expect(packagesOf(await scanFolder({ 'a.cs': `${licence}#:package A@1.0`, 'b.cs': licence + CODE }))).toEqual([
    'A@1.0.0',
  ]);
});

it.each([
  ['a string', 'var text = """\n#:package X@1.0\n""";'],
  ['a comment', '/*\n#:package X@1.0\n*/ class A {}'],
  ['a line comment', '// #:package X@1.0\nclass A {}'],
  ['an #if', '#if NEVER\n#:package X@1.0\n#endif'],
])('takes nothing in %s for a directive', async (_, source) => {
  const result = await scanFolder({ 'App.csproj': project(), 'A.cs': source });
  expect([packagesOf(result), result.complete, result.request.manifests.length]).toEqual([[], true, 1]);
});

it('takes central versions from above the scanned folder, and resolves floats', async () => {
  const files = {
    'Directory.Packages.props': imported(
      properties({ ManagePackageVersionsCentrally: true }),
      items('<PackageVersion Include="A" Version="1.*" />'),
    ),
    'tools/run.cs': '#:sdk Microsoft.NET.Sdk.Web\n#:package A',
  };
  const registry = registryOf({ 'A@1.0.0': {}, 'A@1.2.0': { B: '1.0.0' }, 'B@1.0.0': {} });
  const result = await scanFolder(files, { target: 'tools', registry });
  expect([packagesOf(result), result.complete]).toEqual([['A@1.2.0', 'B@1.0.0'], true]);
});

it.each(['../Lib', '..\\Lib\\Lib.csproj'])('follows #:project %s', async (path) => {
  const result = await scanFolder({
    'tools/run.cs': `#:project ${path}`,
    'Lib/Lib.csproj': project(items(reference('A', '1.0'))),
  });
  expect(fieldOf(result, 'sources').A).toContainEqual({ path: 'tools/run.cs', line: 1 });
});

it('is complete with its lock file, and compared with it', async () => {
  const lock = { 'packages.lock.json': lockOf({ A: { version: '1.0.0', asked: '[1.0.0, )' } }, 'net10.0') };
  expect(warningsOf(await scanFolder({ ...lock, 'run.cs': '#:package A@1.0' }))).toEqual([]);
  expect(packagesOf(await scanFolder({ ...lock, 'run.cs': '#:package A@0.9' }))).toEqual(['A@0.9.0', 'A@1.0.0']);
});

it('keeps markup in a directive as text', async () => {
  const result = await audit('run.cs', '#:property P=</P><V>2.0</V><P>\n#:package A@1.0$(V)\n#:package "<B>@1.0');
  expect([packagesOf(result), result.unresolved]).toMatchObject([['A@1.0.0'], [{ id: '"<B>', reason: 'invalid' }]]);
});

it.each([
  ['\n#:nuget A', /#:nuget at line 2 that this release does not know/],
  ['#:package', /names nothing/],
  ['#:property 1=2', /property name/],
])('refuses %j', (content, message) =>
  expect(audit('run.cs', content)).rejects.toMatchObject(failure('invalid', message)),
);
