import { failure, packagesOf, warningsOf } from '../../../../../test/support/core-audit.js';
import {
  auditProject,
  imported,
  items,
  messageOf,
  project,
  properties,
  reference,
} from '../../../../../test/support/msbuild.js';

const USES_V = items(reference('A', '$(v)'));
const found = async (...request) => packagesOf(await auditProject(...request));

it('evaluates every property before any item', async () => {
  expect(await found(project(properties({ V: '1.0' }), USES_V, properties({ V: '$(V).5' })))).toEqual(['A@1.0.5']);
});

it('takes a default once', async () => {
  const fallback = (V) => properties({ V }, "'$(V)' == ''");
  expect(await found(project(fallback('1.0'), fallback('2.0'), USES_V))).toEqual(['A@1.0.0']);
});

it('gives each version that a system can get, and no other', async () => {
  const versions =
    properties({ V: '1.0' }) + properties({ V: '2.0' }, '$(OS) == Unix') + properties({ V: '3.0' }, '$(OS) != Unix');
  expect(await found(project(versions, USES_V))).toEqual(['A@2.0.0', 'A@3.0.0']);
});

it('reads the nearest Directory.Build.props first and the nearest .targets last', async () => {
  const files = {
    'Directory.Build.props': imported(items(reference('Far', '1.0'))),
    'src/directory.build.props': imported(properties({ V: '1.0' }), items(reference('Near', '$(V)'))),
    'Directory.Build.targets': imported(properties({ V: '$(V).7' })),
  };
  expect(await found(project(properties({ V: '2.0' })), files)).toEqual(['Near@2.0.7']);
});

it.each([
  "$([MSBuild]::GetPathOfFileAbove('Directory.Build.props', '$(MSBuildThisFileDirectory)../'))",
  '$([MSBuild]::GetDirectoryNameOfFileAbove($(MSBuildThisFileDirectory).., Directory.Build.props))\\Directory.Build.props',
  '$(MSBuildThisFileDirectory)..\\Directory.Build.props',
  '../*.PROPS',
  '../**/Dir*.props',
])('imports %s', async (path) => {
  const result = await auditProject(project(USES_V), {
    'Directory.Build.props': imported(properties({ V: '1.0' })),
    'src/Directory.Build.props': imported(`<Import Project="${path}" />`),
  });
  expect([packagesOf(result), warningsOf(result)]).toEqual([['A@1.0.0'], ['direct-only']]);
});

it('names a missing import as the file to send', async () => {
  const result = await auditProject(project('<Import Project="../../eng/Versions.props" />', USES_V));
  expect(result.unresolved).toEqual([{ id: 'A', requested: '$(v)', reason: 'no-version' }]);
  expect(messageOf(result, 'missing-import')).toContain('eng/Versions.props');
  expect(messageOf(result, 'missing-version')).toContain('Include eng/Versions.props');
});

it('says that an SDK from a package may add references', async () => {
  expect(messageOf(await auditProject('<Project Sdk="Acme.Sdk/3.6.0" />'), 'unknown-sdk')).toContain('Acme.Sdk');
});

it.each([
  ['true', ['A@1.0.0']],
  ['false', ['A@2.0.0']],
  ['$(CI)', ['A@1.0.0', 'A@2.0.0']],
])('chooses on %s', async (condition, expected) => {
  const branch = (test, version) => `<When Condition="${test}">${items(reference('A', version))}</When>`;
  const choose = `<Choose>${branch(condition, '1.0')}${branch('true', '2.0')}<Otherwise>${items(reference('B', '1.0'))}</Otherwise></Choose>`;
  expect(await found(project(choose))).toEqual(expected);
});

it.each([
  `<ItemDefinitionGroup><PackageReference Version="1.0" /></ItemDefinitionGroup>${items('<PackageReference Include="A" />')}`,
  items('<PackageReference Update="A" Version="3.0" />' + reference('A', '1.0') + reference('a', '2.0')),
  items(
    '<Wanted Include="A;B" Pinned="1.0" /><PackageReference Include="@(Wanted)" Exclude="B" Version="%(Pinned)" />',
  ),
  items(
    reference('A;B.One;B.Two') +
      '<PackageReference Remove="B.*" /><PackageReference Update="@(PackageReference)" Version="1.0" />',
  ),
  `<Target Name="Add" BeforeTargets="CollectPackageReferences">${items(reference('A', '1.0'))}</Target>`,
])('finds A 1.0.0 alone in %s', async (body) => {
  expect(await found(project(body))).toEqual(['A@1.0.0']);
});

it('refuses an import cycle', async () => {
  const files = {
    'a.props': imported('<Import Project="b.props" />'),
    'b.props': imported('<Import Project="a.props" />'),
  };
  await expect(auditProject(project('<Import Project="../../a.props" />'), files)).rejects.toMatchObject(
    failure('invalid', /import cycle: a.props → b.props → a.props/),
  );
});

it.each([
  properties({ V: '$(V)$(V)' }).repeat(40),
  properties({ V: "$(V.Replace('x', $(V)))" }).repeat(9),
  properties({ V: `${'$(V.Trim('.repeat(300)}${'))'.repeat(300)}` }),
  items('<PackageReference Include="A" />' + '<PackageReference Include="@(PackageReference)" />'.repeat(40)),
])('refuses runaway expansion %#', async (body) => {
  await expect(auditProject(project(properties({ V: 'xx' }), body))).rejects.toMatchObject(
    failure('too-large', /App.csproj/),
  );
});
