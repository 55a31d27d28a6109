import { failure, jsonText } from '../../../../test/support/core-audit.js';
import { NUGET_ASSETS, NUGET_LOCK } from '../../../../test/support/lockfile-samples.js';
import { parsedGraph } from '../../../../test/support/parsed-graph.js';

const REGEX = 'System.Text.RegularExpressions@4.3.0';

describe('packages.lock.json', () => {
  const read = (content, targetFramework?) => parsedGraph('packages.App.lock.json', content, { targetFramework });

  it('skips projects, and reads every other type and runtime', async () => {
    const { graph, field, gaps, lines } = await read(NUGET_LOCK, 'NET8.0-windows');
    expect(graph).toEqual({
      'A@1.0.0': [true, null, REGEX],
      'B@2.0.0': [true, null, 'Native@3.0.0'],
      'Native@3.0.0': [false, null],
      [REGEX]: [false, null],
    });
    expect([field((each) => each.integrity)['A@1.0.0'], lines['A@1.0.0'], gaps]).toEqual(['sha512-AAAA', 15, []]);
  });

  it.each([
    ['net8.0-windows7.0', true],
    ['net462', false],
  ])('on %s, marks a System package as provided: %s', async (framework, provided) => {
    expect((await read(NUGET_LOCK, framework)).field((each) => each.frameworkProvided)[REGEX]).toBe(provided);
  });

  it('names its frameworks when asked for another', async () => {
    await expect(read(NUGET_LOCK, 'net6.0')).rejects.toMatchObject(failure('invalid', /net462, net8.0-windows7.0\./));
  });

  it.each(['apple', 'net10.0'])('finds an aliased target of version 3 as %s', async (name) => {
    const apple = { framework: 'net10.0', dependencies: { A: { type: 'Direct', resolved: '1.0.0' } } };
    expect(await read({ version: 3, apple }, name)).toMatchObject({ keys: ['A@1.0.0'], gaps: [] });
  });

  it('reports a bad entry, a lost one and a future version', async () => {
    const packages = { A: { resolved: '1.0.0', dependencies: { Lost: '1.0.0' } }, Bad: { resolved: 'x' }, Worse: 1 };
    expect(await read({ version: 99, dependencies: { 'net8.0': packages } })).toMatchObject({
      graph: { 'A@1.0.0': [null, null] },
      unresolved: ['Bad invalid', 'Worse invalid'],
      gaps: [expect.stringContaining('require: Lost.'), expect.stringMatching(/^unknown-lockfile-version/)],
    });
  });
});

describe('project.assets.json', () => {
  const read = (content, targetFramework?) => parsedGraph('obj/project.assets.json', content, { targetFramework });

  it('gives the graph, with private references as dev', async () => {
    const { graph, field, gaps, lines } = await read(NUGET_ASSETS, 'netcoreapp3.1');
    expect(graph).toEqual({
      'A@1.0.0': [true, false, 'B@2.0.0'],
      'B@2.0.0': [false, false],
      'Analyzer@3.0.0': [true, true],
    });
    expect([field((each) => each.integrity)['A@1.0.0'], lines['A@1.0.0'], gaps]).toEqual(['sha512-AAAA', 5, []]);
  });

  it('finds the framework behind an alias of version 4', async () => {
    const assets = JSON.parse(jsonText(NUGET_ASSETS).replace(/\.NETCoreApp,Version=v3\.1|netcoreapp3\.1/g, 'apple'));
    assets.project.frameworks.apple.framework = 'net10.0';
    expect((await read({ ...assets, version: 4 }, 'net10.0')).graph['Analyzer@3.0.0']).toEqual([true, true]);
  });

  it('is incomplete after a failed restore', async () => {
    const logs = [
      { level: 'Error', code: 'NU1101' },
      { level: 'Error', code: 'NU1903' },
    ];
    expect((await read({ ...NUGET_ASSETS, logs })).gaps).toEqual([expect.stringContaining('failed (NU1101)')]);
  });
});

describe.each(['packages.lock.json', 'project.assets.json'])('%s', (path) => {
  const broken = { net6: 1 };
  it.each([[[]], [{}], [{ version: 3 }], [{ version: 2, dependencies: broken, targets: broken }]])(
    'refuses %j',
    async (content) => {
      await expect(parsedGraph(path, content)).rejects.toMatchObject(failure('invalid', /is not a NuGet/));
    },
  );
});
