import { failure, fieldOf, packagesOf, warningsOf } from '../../../../../test/support/core-audit.js';
import {
  auditProject,
  imported,
  items,
  messageOf,
  project,
  properties,
  reference,
} from '../../../../../test/support/msbuild.js';

const MULTI = project(
  properties({ TargetFrameworks: 'net472;net6.0' }),
  items(reference('A', '1.0'), "'$(TargetFramework)' == 'net472'"),
  items(reference('A', '2.0'), "'$(TargetFramework)' != 'net472'"),
);
const link = (name, more = '') => items(`<ProjectReference Include="..\\${name}\\${name}.csproj" ${more}/>`);

it.each([
  [undefined, ['A@1.0.0', 'A@2.0.0']],
  ['NET6.0', ['A@2.0.0']],
  ['.NETFramework,Version=v4.7.2', ['A@1.0.0']],
])('evaluates the framework %s', async (targetFramework, expected) => {
  expect(packagesOf(await auditProject(MULTI, {}, { targetFramework }))).toEqual(expected);
});

it('names the frameworks that a project targets when asked for another', async () => {
  await expect(auditProject(MULTI, {}, { targetFramework: 'net9.0' })).rejects.toMatchObject(
    failure('invalid', /does not target net9.0; it targets net472, net6.0/),
  );
});

it('keeps every branch when the framework is set in a file that was not sent', async () => {
  const content = MULTI.replace(/<PropertyGroup>.*?<\/PropertyGroup>/g, '');
  expect(packagesOf(await auditProject(content))).toEqual(['A@1.0.0', 'A@2.0.0']);
  expect(packagesOf(await auditProject(content, {}, { targetFramework: 'net472' }))).toEqual(['A@1.0.0']);
});

it('shows Directory.Build.props a single framework in item conditions alone', async () => {
  const isNet8 = "'$(TargetFramework)' == 'net8.0'";
  const props = imported(
    properties({ V: '1.0' }),
    properties({ V: '2.0' }, isNet8),
    items(reference('A', '$(V)'), isNet8),
  );
  expect(packagesOf(await auditProject(project(), { 'Directory.Build.props': props }))).toEqual(['A@1.0.0']);
});

it('takes in the public packages of referenced projects, from their nearest framework', async () => {
  const result = await auditProject(project(link('Lib'), link('Analyzer', 'ReferenceOutputAssembly="false"')), {
    'src/Lib/Lib.csproj': project(
      link('Core'),
      link('Hidden', 'PrivateAssets="all"'),
      items(reference('Private', '1.0', 'PrivateAssets="all"')),
    ),
    'src/Core/Core.csproj': MULTI,
  });
  expect([packagesOf(result), fieldOf(result, 'direct')]).toEqual([['A@2.0.0'], { A: false }]);
  expect(warningsOf(result)).not.toContain('missing-project');
});

it('is incomplete without a referenced project', async () => {
  const result = await auditProject(project(link('Lib')));
  expect([result.complete, messageOf(result, 'missing-project')]).toEqual([
    false,
    expect.stringContaining('src/Lib/Lib.csproj'),
  ]);
});

it('refuses a cycle of project references', async () => {
  await expect(
    auditProject(project(link('Lib')), { 'src/Lib/Lib.csproj': project(link('App')) }),
  ).rejects.toMatchObject(failure('invalid', /cycle of project references/));
});
