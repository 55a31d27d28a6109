import {
  audit,
  failure,
  packagesOf,
  runAudit,
  tableSources,
  vulnerability,
  warningsOf,
} from '../../../../test/support/core-audit.js';
import { collectFiles } from '../../audit/collect-files.js';

const project = (items) =>
  `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup>\n<ItemGroup>\n${items}\n</ItemGroup>\n</Project>`;
const auditItems = (items, options?) => audit('src\\App.CSPROJ', project(items), options);
const reference = (id, version, more = '') => `<PackageReference Include="${id}" Version="${version}" ${more}/>`;

it.each([
  reference('A', '1.2.0'),
  '<packagereference include=" A " version="1.2" />',
  '<PackageReference Include="A" Version="9.0"><Version> 1.<!-- note -->2.0.0 </Version></PackageReference>',
  '<PackageReference Include="A" VersionOverride="1.02.0+build" />',
  reference('A', '[1.2]'),
  reference('A', '[1.2, 2.0)'),
  reference('A', '1.2.0') + reference('a', '1.2'),
  `${reference('A', '1.2.0')}<!-- ${reference('B', '1.0')} --><PackageVersion Include="C" Version="1.0" />`,
  `${reference('A', '1.0')}<PackageReference Update="A;B" Version="1.2" />`,
  `${reference('A;B', '1.2')}<PackageReference Remove="b" /><PackageReference Update="A" PrivateAssets="all" />`,
])('finds A 1.2.0 alone in %s', async (items) => {
  const result = await auditItems(items);
  expect(packagesOf(result)).toEqual(['A@1.2.0']);
  expect(result).toMatchObject({ unresolved: [], grade: 'I', warnings: [{ code: 'direct-only' }] });
});

it.each([
  ['1.*', 'needs-registry'],
  ['(1.0,)', 'needs-registry'],
  ['(,2.0]', 'needs-registry'],
  ['$(AVersion)', 'no-version'],
  ['$(Major).1', 'no-version'],
  ['', 'no-version'],
  ['^1.0.0', 'invalid'],
])('lists the version %j as %s', async (requested, reason) => {
  const result = await auditItems(reference('A', requested));
  expect(result).toMatchObject({ reports: [], unresolved: [{ id: 'A', requested, reason }] });
});

it('keeps whatever a condition may leave installed, in version order', async () => {
  const result = await auditItems(
    reference('A', '10.0', `Condition="'$(TargetFramework)' == 'net8.0'"`) +
      '<PackageReference Update="A" Version="9.0.0.1" Condition="$(Old)" />' +
      '<PackageReference Remove="A" Condition="$(Slim)" />',
    { targetFramework: 'net8.0' },
  );
  expect(packagesOf(result)).toEqual(['A@9.0.0.1', 'A@10.0.0']);
});

it('reads the packages of a legacy project from its HintPaths', async () => {
  const hint = (path) => `<Reference Include="X, Version=9.9.9.9"><HintPath>${path}\\lib\\X.dll</HintPath></Reference>`;
  const result = await audit(
    'App.csproj',
    `<?xml version="1.0"?><Project xmlns="http://schemas.microsoft.com/developer/msbuild/2003"><ItemGroup>
      ${['..\\packages\\Log.4Net.2.0.8', '$(SolutionDir)packages\\B.1.0.0-rc.1', '..\\packages\\C', '..\\libs'].map(hint).join('')}
      <Reference Include="System" /></ItemGroup></Project>`,
  );
  expect(packagesOf(result)).toEqual(['B@1.0.0-rc.1', 'Log.4Net@2.0.8']);
  expect(result).toMatchObject({ complete: false, unresolved: [{ id: 'C', reason: 'no-version' }] });
  expect(warningsOf(result)).toContain('hint-paths');
});

it('reads a Version element in the namespace of a legacy project', async () => {
  const result = await audit(
    'App.csproj',
    `<Project ToolsVersion="15.0" xmlns="http://schemas.microsoft.com/developer/msbuild/2003">
      <PropertyGroup><TargetFrameworkVersion>v4.7.2</TargetFrameworkVersion></PropertyGroup>
      <ItemGroup><PackageReference Include="A">\r\n<Version>\r\n1.2.0\r\n</Version></PackageReference></ItemGroup>
    </Project>`,
  );
  expect(packagesOf(result)).toEqual(['A@1.2.0']);
});

it('warns once of the transitive packages of several frameworks', async () => {
  const items = reference('A', '1.0') + reference('B', '1.0', `Condition="'$(TargetFramework)' == 'net48'"`);
  const content = project(items).replace(
    /<TargetFramework>.*<\/TargetFramework>/,
    '<TargetFrameworks>net8.0;net48</TargetFrameworks>',
  );
  const { warnings } = await audit('App.csproj', content);
  expect(warnings).toEqual([{ code: 'direct-only', message: expect.stringContaining('what A, B depend on') }]);
});

it('gives the line of a vulnerable reference', async () => {
  const { reports } = await auditItems(`\n${reference('A', '1.0')}`, {
    advisories: { 'A@1.0.0': [vulnerability('1')] },
  });
  expect(reports).toMatchObject([{ direct: true, dev: null, sources: [{ path: 'src/App.CSPROJ', line: 4 }] }]);
});

it('does not call a project clean whose framework is set in a file that was not sent', async () => {
  expect(await audit('App.csproj', '<Project Sdk="Microsoft.NET.Sdk" />')).toMatchObject({
    complete: false,
    grade: 'I',
  });
});

it('refuses XML that is not a project', async () => {
  await expect(audit('App.csproj', '<packages />')).rejects.toMatchObject(
    failure('invalid', /<packages>, not <Project>/),
  );
});

it('refuses more than 50,000 references', async () => {
  await expect(auditItems(reference('A;'.repeat(50_001), '1.0'))).rejects.toMatchObject(failure('too-large', /50000/));
});

describe('other kinds of project', () => {
  const scan = async (files) => {
    const entries = Object.entries({ 'App.csproj': project(''), ...files }).map(([name, text]) => ({
      name,
      read: () => Buffer.from(text),
    }));
    const limits = { entries: 100, fileBytes: 1000, textBytes: 10_000 };
    const { files: manifests, skipped } = await collectFiles(entries, limits, Error);
    return runAudit({ manifests, skipped }, tableSources());
  };
  const uses = `<ItemGroup>${reference('A', '1.0')}</ItemGroup>`;

  it.each([
    ['Setup.wixproj', `<Project Sdk="WixToolset.Sdk/4.0.5">${uses}</Project>`, ['WixToolset.Sdk@4.0.5']],
    ['Db.SQLPROJ', `<Project Sdk="Microsoft.Build.Sql/2.0.0">${uses}</Project>`, ['Microsoft.Build.Sql@2.0.0']],
    ['tools.proj', project(reference('A', '1.0')), []],
    ['Native.vcxproj', `<Project><Import Project="$(VCTargetsPath)/Own.props" />${uses}</Project>`, []],
    ['Own.deployproj', `<Project>${uses}</Project>`, []],
  ])('finds the packages of %s', async (name, content, sdks) => {
    const result = await scan({ [name]: content });
    expect(packagesOf(result)).toEqual(['A@1.0.0', ...sdks]);
    expect(result.warnings).toEqual([{ code: 'direct-only', message: expect.stringContaining('what A depend') }]);
  });

  it.each([
    ['project.pbxproj', `// !$*UTF8*$!${' '.repeat(2000)}`],
    ['Setup.vdproj', '"DeployProject"\n{\n}'],
    ['Model.bimproj', '{}'],
    ['Cube.dwproj', '<Projects><ProjectItem /></Projects>'],
    ['template.proj', '<Project><%= name %>'],
    ['build.proj', '<Project><Import Project="$(Tools)/Tasks.targets" /><Target Name="Build" /></Project>'],
    ['compose.dcproj', '<Project Sdk="Microsoft.Docker.Sdk" />'],
    ['dirs.proj', '<Project><ItemGroup><ProjectReference Include="**/*proj;Gone.csproj" /></ItemGroup></Project>'],
  ])('stays complete beside %s', async (name, content) => {
    const result = await scan({ [name]: content });
    expect([result.complete, warningsOf(result)]).toEqual([true, ['no-packages']]);
  });

  it('reports a broken one that names packages', async () => {
    expect(warningsOf(await scan({ 'tools.proj': `<Project>${uses}` }))).toEqual([
      'unreadable-manifest',
      'no-packages',
    ]);
  });

  it('does not call a traversal clean when it is audited alone', async () => {
    const content = '<Project><ItemGroup><ProjectReference Include="App.csproj" /></ItemGroup></Project>';
    expect(await audit('dirs.proj', content)).toMatchObject({
      complete: false,
      warnings: [{ code: 'missing-project' }, { code: 'no-packages' }],
    });
  });

  it("leaves a code project its lock file, and adds the project's downloads to it", async () => {
    const result = await scan({
      'App.csproj': project(`${reference('A', '1.0')}<PackageDownload Include="Tool" Version="[2.0]" />`),
      'build.proj': '<Project />',
      'packages.lock.json': JSON.stringify({
        version: 1,
        dependencies: { 'net8.0': { A: { type: 'Direct', requested: '[1.0.0, )', resolved: '1.0.0' } } },
      }),
    });
    expect([packagesOf(result), result.warnings]).toEqual([['A@1.0.0', 'Tool@2.0.0'], []]);
  });

  it.each([
    project('').replace('</Project>', '<Import Project=".paket\\Paket.Restore.targets" /></Project>'),
    '<Project><PropertyGroup><TargetFrameworkVersion>v4.8</TargetFrameworkVersion></PropertyGroup><ItemGroup><Reference Include="A"><HintPath>packages\\A\\A.dll</HintPath><Paket>True</Paket></Reference><None Include="packages.config" /></ItemGroup></Project>',
  ])('leaves the packages of Paket project %# to paket.lock', async (content) => {
    const lock = 'NUGET\n  remote: https://nuget.example/v3/index.json\n    A (1.0)\n';
    const result = await scan({ 'App.csproj': content, 'paket.lock': lock });
    expect([packagesOf(result), result.warnings]).toEqual([['A@1.0.0'], []]);
    const alone = await audit('App.csproj', content, { files: [{ path: 'paket.lock', content: lock }] });
    expect([alone.complete, alone.warnings[0].message]).toEqual([false, expect.stringContaining('paket.lock')]);
  });
});

it('reads a project whose extension is .msbuild', async () => {
  const content = '<Project><ItemGroup><PackageDownload Include="A" Version="[1.0]" /></ItemGroup></Project>';
  expect(packagesOf(await audit('build.msbuild', content))).toEqual(['A@1.0.0']);
});
