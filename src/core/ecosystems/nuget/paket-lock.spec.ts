import { failure, fieldOf, packagesOf, warningsOf } from '../../../../test/support/core-audit.js';
import { auditTree, messageOf, reportOf } from '../../../../test/support/core-tree.js';

const LOCK = `STORAGE: NONE
NUGET
  remote: https://feed.example/v3/index.json
    Argu (6.1.1) - restriction: >= netstandard2.0
      FSharp.Core (>= 4.3.2)
      System.Absent (>= 4.4) - restriction: < net45
    FSharp.Core (8.0)
    Groupie (2.0.0-beta1)
GITHUB
  remote: octo/scripts
    build/Tasks.fsx (0341a2e614eb2a7f34607cec914eb0ed83ce9add)
      Argu (>= 0.20)

GROUP Build
RESTRICTION: == net6.0
NUGET
  remote: https://feed.example/v3/index.json
  specs:
    dotnet-fake (5) - clitool: true
    FSharp.Core (4.7.2)
GIT
  remote: https://user:secret@git.example/tools.git
     (528024723f314aa1011499a122258167b53699f7)
      build: build.cmd
`;
const DECLARED = `source https://feed.example/v3/index.json
nuget argu ~> 6.1 // nuget Other
# nuget Commented
nuget Groupie >= 2.0 beta
github octo/scripts build/Tasks.fsx

group build
  clitool dotnet-fake
  nuget FSharp.Core 4.7.2 redirects: force
  nuget OnlyOld framework: net20
`;
const ALL = ['Argu@6.1.1', 'dotnet-fake@5.0.0', 'FSharp.Core@4.7.2', 'FSharp.Core@8.0.0', 'Groupie@2.0.0-beta1'];

it('reads every group, with lines, the graph and what paket.dependencies asks for', async () => {
  const result = await auditTree({ 'paket.lock': LOCK, 'paket.dependencies': DECLARED });
  expect(packagesOf(result)).toEqual(ALL);
  expect(result.complete).toBe(true);
  expect(result.reports.map(({ direct }) => direct)).toEqual([true, true, true, false, true]);
  expect(fieldOf(result, 'dev')).toMatchObject({ Argu: null, 'dotnet-fake': true });
  expect(result.reports[3]).toMatchObject({
    sources: [{ path: 'paket.lock', line: 7 }],
    paths: [['Argu@6.1.1', 'FSharp.Core@8.0.0']],
  });
  expect(result.unresolved.map(({ id }) => id)).toEqual(['https://git.example/tools.git', 'octo/scripts']);
});

it.each(['paket.lock', 'build.fsx.lock'])('knows as direct only what nothing requires in a lone %s', async (path) => {
  const result = await auditTree({ [path]: LOCK });
  expect(packagesOf(result)).toEqual(ALL);
  expect(result.reports.map(({ direct }) => direct)).toEqual([true, true, true, null, true]);
});

const lockOf = (entry) => `NUGET\n  remote: feed\n    ${entry}\n`;

it.each([
  ['1.2', '1.2.0', true],
  ['1.2', '1.3', false],
  ['== 1.2', '1.3', false],
  ['~> 1', '1.9', true],
  ['~> 1.2', '1.9', true],
  ['~> 1.2', '2.0', false],
  ['!~> 1.2.3', '1.3', false],
  ['~> 1.2 >= 1.2.3', '1.2.2', false],
  ['>= 1 < 2', '2', false],
  ['>= 2 rc2', '2.0.0-rc2', true],
  ['prerelease', '0.1-a', true],
])('compares the constraint %s with the locked %s', async (constraint, version, fits) => {
  const files = { 'paket.lock': lockOf(`A (${version})`), 'paket.dependencies': `nuget A ${constraint}` };
  expect(warningsOf(await auditTree(files))).toEqual(fits ? [] : ['lockfile-out-of-date']);
});

it.each([
  ['nuget A 1.1', ['A@1.1.0', 'A@2.0.0']],
  ['nuget A\nnuget B 3.0 framework: net8.0', ['A@2.0.0', 'B@3.0.0']],
])('checks the pin that the next install takes for %j', async (declared, packages) => {
  const result = await auditTree({ 'paket.lock': lockOf('A (2)'), 'paket.dependencies': declared });
  expect([packagesOf(result), result.complete]).toEqual([packages, false]);
});

it('reports what the lockfile lacks', async () => {
  const files = { 'paket.lock': lockOf('A (1)\n      B'), 'paket.dependencies': 'nuget A\ngroup Test\nnuget C' };
  const result = await auditTree(files);
  expect(result.complete).toBe(false);
  expect(messageOf(result, 'lockfile-out-of-date')).toMatch(/B, C\. Run paket install/);
});

it.each([{}, { 'paket.lock': '' }])('checks the pins of a paket.dependencies that is not locked', async (lock) => {
  const result = await auditTree({ 'paket.dependencies': DECLARED, ...lock });
  expect(packagesOf(result)).toEqual(['FSharp.Core@4.7.2']);
  expect(reportOf(result, 'FSharp.Core').sources).toEqual([{ path: 'paket.dependencies', line: 9 }]);
  expect(result.complete).toBe(false);
  expect(messageOf(result, 'direct-only')).toMatch(/paket install/);
});

it.each([
  ['paket.lock', '{"a": 1}', /at line 1/],
  ['paket.lock', `${lockOf('A (1)')}<<<<<<< HEAD\n`, /merge conflict at line 4/],
  ['paket.dependencies', '<html>', /not a paket.dependencies/],
])('refuses a %s of another shape', async (path, content, message) => {
  await expect(auditTree({ [path]: content })).rejects.toMatchObject(failure('invalid', message));
});
