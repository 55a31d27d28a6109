import { packagesOf } from '../../../../../test/support/core-audit.js';
import { auditProject, imported, items, project, properties, reference } from '../../../../../test/support/msbuild.js';

const PROPS = { 'Directory.Build.props': imported(properties({ Nullable: 'enable' })) };
const TESTS = items(reference('Microsoft.NET.Test.Sdk', '17.0'));

async function keeps(condition, body = '', sdk = 'Microsoft.NET.Sdk') {
  const content = project(body, items(reference('A', '1.0'), condition)).replace('Microsoft.NET.Sdk', sdk);
  return packagesOf(await auditProject(content, PROPS)).includes('A@1.0.0');
}

it.each([
  "'$(IsPackable)' == 'true'",
  "'$(DebugType)' == 'portable'",
  "'$(OutputType)' == 'Library'",
  '$(IsPublishable)',
  "'$(Deterministic)' == 'true'",
  "'$(LangVersion)' != ''",
  "'$(Optimize)' == 'true'",
  "'$(TargetExt)' == '.dll'",
  "'$(PackageId)' == 'App'",
  "$(DefineConstants.Contains('TRACE'))",
  "$(DefineConstants.Contains('RELEASE'))",
])('keeps a reference under %s', async (condition) => {
  expect(await keeps(condition)).toBe(true);
});

it.each([
  ["'$(IsPackable)' == 'true'", properties({ IsPackable: 'false' })],
  ["'$(IsPackable)' == 'true'", properties({ IsTestProject: 'true' })],
  ["'$(DebugType)' == 'full'", ''],
  ["'$(OutputType)' == 'Exe'", ''],
  ["'$(IsTestProject)' == 'true'", ''],
  ["'$(OwnSwitch)' == 'true'", ''],
  ["'$(UsingMicrosoftNETSdkWeb)' == 'true'", ''],
  ["$(DefineConstants.Contains('OWN'))", ''],
])('leaves out a reference under %s after %j', async (condition, body) => {
  expect(await keeps(condition, body)).toBe(false);
});

it('takes the defaults of the web SDK', async () => {
  const inWeb = (condition) => keeps(condition, '', 'Microsoft.NET.Sdk.Web');
  expect(await inWeb("'$(OutputType)' == 'Exe' and '$(UsingMicrosoftNETSdkRazor)' == 'true'")).toBe(true);
  expect(await inWeb("'$(IsPackable)' == 'true'")).toBe(false);
});

it.each(['==', '!='])('keeps IsTestProject %s true undecided beside a test package', async (operator) => {
  expect(await keeps(`'$(IsTestProject)' ${operator} 'true'`, TESTS)).toBe(true);
});

it('leaves a property empty until the SDK sets it', async () => {
  const props = imported(properties({ LangVersion: '2.0' }, "'$(LangVersion)' == ''"));
  const content = project(
    properties({ VersionPrefix: '3.1' }),
    items(reference('A', '$(LangVersion)') + reference('B', '$(Version)')),
  );
  const result = await auditProject(content, { 'Directory.Build.props': props });
  expect([packagesOf(result), result.unresolved]).toEqual([['A@2.0.0', 'B@3.1.0'], []]);
});
