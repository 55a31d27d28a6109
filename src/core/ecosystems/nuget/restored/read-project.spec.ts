import { fieldOf, packagesOf, warningsOf } from '../../../../../test/support/core-audit.js';
import { imported, items, project, properties, reference } from '../../../../../test/support/msbuild.js';
import { assetsOf, lockOf } from '../../../../../test/support/restored-files.js';
import { registryOf, SAVED, scanFolder } from '../../../../../test/support/scan-folder.js';
import { leftOutFiles } from '../../../exposure/left-out-files.js';
import { packagesAfterScan } from '../../../exposure/watched-packages.js';

const direct = (version, needs?) => ({ version, needs, asked: `[${version}, )` });
const GRAPH = { Client: direct('1.0.0', { Json: '12.0.1' }), Json: { version: '12.0.1' } };
const HELD = ['Client@1.0.0', 'Json@12.0.1'];
const CLIENT = items(reference('Client', '1.0'));
const LOG = reference('Log', '2.0.8');
const LINK = items('<ProjectReference Include="../Lib/Lib.csproj" />');
const registry = registryOf({
  'Client@1.0.0': { Json: '12.0.1' },
  'Client@2.0.0': {},
  'Json@12.0.1': {},
  'Log@2.0.8': { Deep: '1.0.0' },
  'Deep@1.0.0': {},
});
const central = (versions, pinning = false) =>
  imported(
    properties({ ManagePackageVersionsCentrally: true, CentralPackageTransitivePinningEnabled: pinning }),
    items(
      Object.entries(versions)
        .map(([id, version]) => `<PackageVersion Include="${id}" Version="${version}" />`)
        .join(''),
    ),
  );
const CENTRAL_APP = project(items('<PackageReference Include="Client" />'));

describe.each([
  ['App/packages.lock.json', lockOf],
  ['App/packages.App.lock.json', lockOf],
  ['App/obj/project.assets.json', assetsOf],
])('a project with %s', (path, make) => {
  const scan = (app, graph = GRAPH, more = {}, options = {}) =>
    scanFolder({ 'App/App.csproj': app, [path]: make(graph, options.framework), ...more }, options);
  const expectQuiet = (result, packages = HELD) =>
    expect([packagesOf(result), warningsOf(result), result.complete]).toEqual([packages, [], true]);

  it.each([
    ['the same reference', project(CLIENT)],
    ['another spelling', project(items(reference('CLIENT', '[1.0.0]')))],
    ['a missing import', project('<Import Project="../Other.props" />', CLIENT)],
    ['a version that cannot be worked out', project(items(reference('Client', '$(Elsewhere)')))],
    ['central versions that are missing', CENTRAL_APP],
    ['no known framework', `<Project Sdk="Microsoft.NET.Sdk">${CLIENT}</Project>`],
    ['a reference for a framework that it lacks', project(CLIENT, items(LOG, "'$(TargetFramework)' == 'net48'"))],
  ])('is complete and quiet without a registry if it has %s', async (_, app) => expectQuiet(await scan(app)));

  it('adds the downloads of the project, which no lock file lists', async () => {
    const app = project(CLIENT, items('<PackageDownload Include="Tool" Version="[3.0]" />'));
    expectQuiet(await scan(app), [...HELD, 'Tool@3.0.0']);
  });

  it.each([
    [{}, HELD],
    [{ 'NETStandard.Library': { ...direct('2.0.1'), auto: true } }, [...HELD, 'NETStandard.Library@2.0.1']],
  ])('leaves it to the file what the SDK adds: %j', async (added, expected) => {
    const app = project(properties({ TargetFramework: 'netstandard2.0' }), CLIENT);
    expectQuiet(await scan(app, { ...GRAPH, ...added }, {}, { framework: '.NETStandard,Version=v2.0' }), expected);
  });

  it.each(SAVED)('reads files that were saved with %s', async (_, save) => {
    expectQuiet(await scan(project(CLIENT), GRAPH, {}, { save }));
  });

  it('is complete and quiet with an SDK that comes as a package, and lists that too', async () => {
    expectQuiet(await scan(project('<Sdk Name="Acme.Sdk" Version="1.0.0" />', CLIENT)), ['Acme.Sdk@1.0.0', ...HELD]);
  });

  it('agrees where restore filled in a float, a missing version or the version of a platform', async () => {
    const app = project(
      properties({ TargetFramework: 'net8.0-windows' }),
      items(reference('A', '1.*') + reference('B', '0.9')),
    );
    const graph = { A: { version: '1.5.0', asked: '[1.*, )' }, B: { version: '1.0.0', asked: '[0.9.0, )' } };
    expectQuiet(await scan(app, graph, {}, { framework: 'net8.0-windows7.0' }), ['A@1.5.0', 'B@1.0.0']);
  });

  it('agrees with a referenced project that has another package id, a private package and a pruned one', async () => {
    const ten = properties({ TargetFramework: 'net10.0' });
    const lib = project(
      CLIENT,
      items(reference('Tool', '1.0', 'PrivateAssets="all"') + reference('System.Text.Json', '8.0')),
    );
    const graph = {
      ...GRAPH,
      Client: { ...GRAPH.Client, asked: undefined },
      'Acme.Lib': { needs: { Client: '1.0.0' } },
    };
    const { inventory } = await scan(project(ten, LINK), graph, { 'Lib/Lib.csproj': lib }, { framework: 'net10.0' });
    expect(inventory.manifests.filter(({ complete }) => !complete).map((each) => each.path)).toEqual([
      'Lib/Lib.csproj',
    ]);
  });

  it.each([
    ['newer', items(LOG)],
    ['for Release only', items(LOG, "'$(Configuration)' == 'Release'")],
    ['for Linux only', items(LOG, "$([MSBuild]::IsOSPlatform('Linux'))")],
    ['for CI only', items(LOG, "'$(CI)' == 'true'")],
    [
      'for a new framework',
      properties({ TargetFrameworks: 'net8.0;net48' }) + items(LOG, "'$(TargetFramework)' == 'net48'"),
    ],
  ])('checks a reference that is %s', async (_, added) => {
    const offline = await scan(project(CLIENT, added));
    expect([packagesOf(offline), offline.complete]).toEqual([[...HELD, 'Log@2.0.8'], false]);
    const online = await scan(project(CLIENT, added), GRAPH, {}, { registry });
    expect([packagesOf(online), warningsOf(online), online.complete]).toEqual([
      ['Client@1.0.0', 'Deep@1.0.0', 'Json@12.0.1', 'Log@2.0.8'],
      ['restore-mismatch'],
      true,
    ]);
  });

  it.each([
    ['central version', 'Client@0.9.0', central({ Client: '0.9' })],
    ['pin', 'Json@12.0.2', central({ Client: '1.0', Json: '12.0.2' }, true)],
  ])('checks a changed %s', async (_, expected, props) => {
    const result = await scan(CENTRAL_APP, GRAPH, { 'Directory.Packages.props': props });
    expect([packagesOf(result), result.complete]).toEqual([expect.arrayContaining([expected]), false]);
  });

  it.each([
    ['reference', direct('13.0.3')],
    ['pin', { version: '13.0.3', central: '[13.0.3, )' }],
  ])('checks the version that a package falls to when its %s is taken out', async (_, Json) => {
    expect(packagesOf(await scan(project(CLIENT), { ...GRAPH, Json }))).toContain('Json@12.0.1');
  });

  it('agrees with a pin that it still has', async () => {
    const graph = { ...GRAPH, Json: { version: '13.0.3', central: '[13.0.3, )' } };
    const props = { 'Directory.Packages.props': central({ Client: '1.0', Json: '13.0.3' }, true) };
    expectQuiet(await scan(CENTRAL_APP, graph, props), ['Client@1.0.0', 'Json@13.0.3']);
  });

  it('notices a new project reference, even to a project that is missing', async () => {
    expect(warningsOf(await scan(project(CLIENT, LINK)))).toContain('missing-project');
    const { warnings } = await scan(project(CLIENT, LINK), GRAPH, { 'Lib/Lib.csproj': project(items(LOG)) });
    expect(warnings).toContainEqual({ code: 'restore-mismatch', message: expect.stringContaining('(Log 2.0.8)') });
  });

  it('reads the framework that is asked for from the project if the file lacks it', async () => {
    const app = project(properties({ TargetFrameworks: 'net8.0;net48' }), items(LOG));
    expect(packagesOf(await scan(app, GRAPH, {}, { targetFramework: 'net48' }))).toEqual(['Log@2.0.8']);
  });

  it('uses the file when the project alone is scanned', async () => {
    expectQuiet(await scan(project(CLIENT), GRAPH, {}, { target: 'App/App.csproj' }));
  });

  it('lists the file, and is incomplete, if the project is broken', async () => {
    const result = await scan('<Project>');
    expect([packagesOf(result), warningsOf(result), result.complete]).toEqual([HELD, ['unreadable-manifest'], false]);
  });
});

describe('an assets file', () => {
  const ASSETS = 'App/obj/project.assets.json';
  const scan = (app, assets, options = {}) => scanFolder({ 'App/App.csproj': app, [ASSETS]: assets }, options);
  const PACK = { downloads: [{ name: 'Microsoft.Pack', version: '[1.0.0, 1.0.0];[2.0.0, 2.0.0]' }] };

  it("gives its packages the project's lines, with their paths and hashes", async () => {
    const result = await scan(project(CLIENT), assetsOf(GRAPH));
    const sources = [{ path: 'App/App.csproj', line: 2 }];
    expect(fieldOf(result, 'sources')).toEqual({ Client: sources, Json: sources });
    expect(fieldOf(result, 'direct')).toEqual({ Client: true, Json: false });
    expect(result.inventory.graphs[0].edges).toEqual([[1], []]);
    expect(result.inventory.packages[1].integrity).toMatch(/^sha512-A/);
  });

  it('adds downloads and what the SDK references', async () => {
    const result = await scan(project(), assetsOf({ Linker: { ...direct('8.0.0'), auto: true } }, 'net8.0', PACK));
    expect([packagesOf(result), result.complete]).toEqual([
      ['Linker@8.0.0', 'Microsoft.Pack@1.0.0', 'Microsoft.Pack@2.0.0'],
      true,
    ]);
  });

  it('checks a reference that the project lacks, since an unseen Directory.Build.props may add it', async () => {
    const result = await scan(project(CLIENT), assetsOf({ ...GRAPH, Log: direct('2.0.8') }));
    expect(packagesOf(result)).toEqual([...HELD, 'Log@2.0.8']);
    expect([warningsOf(result), result.complete]).toEqual([['restore-mismatch'], true]);
  });

  it('reports nothing that the former version of a changed reference brought', async () => {
    expect(packagesOf(await scan(project(items(reference('Client', '2.0'))), assetsOf(GRAPH)))).toEqual([
      'Client@2.0.0',
    ]);
  });

  it("takes a download's version from the project, and keeps one that the project lacks", async () => {
    const downloads = ['Changed', 'Gone'].map((name) => ({ name, version: '[1.0.0, 1.0.0]' }));
    const app = project(items('<PackageDownload Include="Changed" Version="[2.0]" />'));
    expect(packagesOf(await scan(app, assetsOf({}, 'net8.0', { downloads })))).toEqual(['Changed@2.0.0', 'Gone@1.0.0']);
  });

  it('keeps a reference that a property of the restore switched on', async () => {
    const files = {
      'Directory.Build.props': imported(),
      'App/App.csproj': project(items(reference('Client', '1.0'), "'$(On)' == 'true'")),
    };
    expect(packagesOf(await scanFolder({ ...files, [ASSETS]: assetsOf(GRAPH) }))).toEqual(HELD);
  });

  it.each([
    ['failed', assetsOf(GRAPH, 'net8.0', { logs: [{ code: 'NU1301', level: 'Error' }] })],
    ['lacks a package', assetsOf({ Client: GRAPH.Client })],
    ['is broken', '{'],
  ])('does not stand for its project if it %s', async (_, assets) => {
    expect((await scan(project(CLIENT), assets)).complete).toBe(false);
    const online = await scan(project(CLIENT), assets, { registry });
    expect([packagesOf(online), online.complete]).toEqual([HELD, true]);
  });

  it.each([
    ['artifacts/obj/A/project.assets.json', undefined],
    ['src/obj/A/project.assets.json', undefined],
    ['src/obj/project.assets.json', { projectPath: '/ci/src/A.csproj' }],
    ['out/x/project.assets.json', { projectPath: 'C:\\ci\\src\\A.csproj', outputPath: 'C:\\ci\\out\\x\\' }],
  ])('at %s belongs to the right one of two projects', async (path, restore) => {
    const { inventory } = await scanFolder({
      'src/A.csproj': project(CLIENT),
      'src/B.csproj': project(CLIENT),
      [path]: assetsOf(GRAPH, 'net8.0', { restore }),
    });
    expect(inventory.manifests).toContainEqual({ path, complete: true, coveredBy: 'src/A.csproj' });
    expect(inventory.manifests).toContainEqual({ path: 'src/B.csproj', complete: false });
  });

  it('does not hide the packages.config of a legacy project', async () => {
    const config = '<packages><package id="Old" version="1.0.0" /></packages>';
    const files = { 'App/App.csproj': '<Project/>', 'App/packages.config': config, [ASSETS]: assetsOf({}) };
    expect(packagesOf(await scanFolder(files, { target: 'App/App.csproj' }))).toEqual(['Old@1.0.0']);
  });

  describe('that the next scan lacks', () => {
    async function nextScan(assets, app, options = {}) {
      const scanned = ({ inventory, request }) => ({
        inventory,
        paths: request.manifests.map(({ path }) => path),
        excluded: [],
        scannedFolder: '',
      });
      const first = scanned(await scan(project(CLIENT), assets));
      const before = packagesAfterScan({ packages: [], incompleteManifests: [] }, first.inventory);
      const second = scanned(await scanFolder({ 'App/App.csproj': app }, options));
      const { versions } = leftOutFiles(before.packages, leftOutFiles([], {}, first).history, second);
      return {
        kept: packagesAfterScan(before, second.inventory).packages.map(({ name, version }) => `${name}@${version}`),
        leftOut: [...versions],
      };
    }

    it.each([{}, { registry }])('closes no finding', async (options) => {
      expect(await nextScan(assetsOf(GRAPH), project(CLIENT), options)).toEqual({ kept: HELD, leftOut: [] });
    });

    it('still lets an upgrade count as a fix', async () => {
      const upgraded = project(items(reference('Client', '2.0')));
      expect(await nextScan(assetsOf(GRAPH), upgraded, { registry })).toEqual({ kept: ['Client@2.0.0'], leftOut: [] });
    });

    it('does not fix what it alone showed', async () => {
      const { leftOut } = await nextScan(assetsOf(GRAPH, 'net8.0', PACK), project(CLIENT), { registry });
      expect(leftOut).toEqual(['nuget microsoft.pack 1.0.0', 'nuget microsoft.pack 2.0.0']);
    });
  });
});
