import { audit, packagesOf, runAudit, tableSources, warningsOf } from '../../../../test/support/core-audit.js';
import { auditProject, items, messageOf, project, properties, reference } from '../../../../test/support/msbuild.js';

const app = (values, ...body) => project(properties({ OutputType: 'Exe', ...values }), ...body);
const pack = (runtime, version, name = 'NETCore') => `Microsoft.${name}.App.Runtime.${runtime}@${version}`;
const PINNED = { RuntimeIdentifier: 'linux-x64', RuntimeFrameworkVersion: '8.0.1' };

it('lists every version of a PackageDownload, and needs no registry for it', async () => {
  const downloads = `<PackageDownload Include="A" Version="[1.0];[2.0]" />
    <PackageDownload Include="a"><Version>[$(V)]</Version></PackageDownload>`;
  const result = await auditProject(project(properties({ V: '3.0' }), items(downloads)));
  expect([packagesOf(result), result.complete]).toEqual([['A@1.0.0', 'A@2.0.0', 'a@3.0.0'], true]);
});

it('is incomplete for a PackageDownload without a version', async () => {
  const result = await auditProject(project(items('<PackageDownload Include="A" Version="[$(V)]" />')));
  expect(result).toMatchObject({ complete: false, unresolved: [{ id: 'A', reason: 'no-version' }] });
});

describe('an SDK that comes as a package', () => {
  const NAME = 'Microsoft.Build.NoTargets';
  const body = properties({ TargetFramework: 'netstandard2.0' });
  const versions = (version) => `{ // pinned\n "msbuild-sdks": { "${NAME.toLowerCase()}": "${version}", } }`;

  it.each([
    [`<Project Sdk="${NAME}/3.7.0">${body}</Project>`, { 'global.json': versions('1.0.0') }],
    [`<Project><Sdk Name="${NAME}" Version="3.7.0" />${body}</Project>`, {}],
    [`<Project><Import Project="Sdk.props" Sdk="${NAME}" Version="3.7.0" />${body}</Project>`, {}],
    [`<Project Sdk="${NAME}">${body}</Project>`, { 'global.json': '{}', 'src/global.json': versions('3.7.0') }],
  ])('is listed from %s', async (content, files) => {
    const result = await auditProject(content, files);
    expect([packagesOf(result), result.warnings]).toEqual([[`${NAME}@3.7.0`], []]);
  });

  it('asks for global.json when it has no version', async () => {
    const result = await auditProject(`<Project Sdk="${NAME}">${body}</Project>`);
    expect([result.complete, messageOf(result, 'missing-version')]).toEqual([false, expect.stringMatching(/global/)]);
  });
});

describe('runtime packs', () => {
  it.each([
    [{ ...PINNED, SelfContained: 'true' }, [pack('linux-x64', '8.0.1')]],
    [{ ...PINNED, PublishAot: 'true' }, [pack('linux-x64', '8.0.1')]],
    [PINNED, [pack('linux-x64', '8.0.1')]],
    [{ ...PINNED, SelfContained: 'false', PublishSingleFile: 'true' }, []],
    [{ RuntimeFrameworkVersion: '8.0.1' }, []],
    [{ RuntimeIdentifier: 'linux-x64' }, []],
    [
      { RuntimeFrameworkVersion: '8.0.1', PublishTrimmed: 'true' },
      ['linux-x64', 'osx-arm64', 'win-x64'].map((each) => pack(each, '8.0.1')),
    ],
    [
      { RuntimeIdentifiers: 'win10-x64;alpine.3.9-x64', SelfContained: 'true', TargetLatestRuntimePatch: 'false' },
      [pack('linux-musl-x64', '8.0.0'), pack('win-x64', '8.0.0')],
    ],
    [{ TargetFramework: 'net6.0', RuntimeIdentifier: 'linux-x64' }, [pack('linux-x64', '6.0.36')]],
    [{ TargetFramework: 'net6.0', RuntimeIdentifier: 'linux-x64', OutputType: 'Library' }, []],
    [
      { ...PINNED, TargetFramework: 'net8.0-windows', RuntimeIdentifier: 'win-x64', UseWPF: 'true' },
      [pack('win-x64', '8.0.1'), pack('win-x64', '8.0.1', 'WindowsDesktop')],
    ],
  ])('of %j', async (values, expected) => {
    const result = await auditProject(app(values));
    expect([packagesOf(result), result.complete]).toEqual([expected, true]);
  });

  it('include ASP.NET Core for a referenced web project, and follow the pin of one framework', async () => {
    const body = items(`<ProjectReference Include="../Web/Web.csproj" />
      <FrameworkReference Update="Microsoft.NETCore.App" RuntimeFrameworkVersion="8.0.3" />`);
    const files = { 'src/Web/Web.csproj': project().replace('NET.Sdk', 'NET.Sdk.Web') };
    expect(packagesOf(await auditProject(app(PINNED, body), files))).toEqual([
      pack('linux-x64', '8.0.1', 'AspNetCore'),
      pack('linux-x64', '8.0.3'),
    ]);
  });

  it('are named, and not guessed, when the installed SDK chooses the patch', async () => {
    const result = await auditProject(app({ RuntimeIdentifier: 'linux-x64', PublishSingleFile: 'true' }));
    expect([packagesOf(result), result.complete]).toEqual([[], true]);
    expect(messageOf(result, 'runtime-unpinned')).toContain('Microsoft.NETCore.App.Runtime.linux-x64');
  });
});

it.each([
  ['A', { RuntimeIdentifier: 'linux-x64' }, ['runtime-packages'], true],
  ['Microsoft.NETCore.Targets', { RuntimeIdentifier: 'linux-x64' }, ['runtime-packages'], false],
  ['Microsoft.NETCore.Targets', {}, [], true],
])('says what a runtime identifier may bring with %s and %j', async (id, values, warnings, complete) => {
  const sources = tableSources();
  const releases = async (packages) => packages.map(() => ({ status: 'found', releases: new Map([['1.1.0', []]]) }));
  const content = app(values, items(reference(id, '1.1.0')));
  const result = await runAudit(
    { filename: 'App.csproj', content },
    { ...sources, registry: { ...sources.registry, releases } },
  );
  expect([warningsOf(result), result.complete]).toEqual([warnings, complete]);
});

it('lists an unknown SDK itself, and stays incomplete for what it may add', async () => {
  const result = await audit('App.csproj', project().replace('Microsoft.NET.Sdk', 'Acme.Sdk/1.0.0'));
  expect([packagesOf(result), warningsOf(result), result.complete]).toEqual([
    ['Acme.Sdk@1.0.0'],
    ['unknown-sdk'],
    false,
  ]);
});
