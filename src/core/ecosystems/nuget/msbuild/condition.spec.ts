import { packagesOf } from '../../../../../test/support/core-audit.js';
import { auditProject, imported, items, project, properties, reference } from '../../../../../test/support/msbuild.js';

const SET = properties({ Name: 'App.Tests', Yes: 'true', Ten: '10' });

async function truthOf(condition, files = { 'Directory.Build.props': imported() }) {
  const content = project(
    SET,
    items(reference('Yes', '1.0'), condition),
    items(reference('No', '1.0'), `!(${condition})`),
  );
  return (await auditProject(content, files)).reports.map(({ id }) => id).join();
}

it.each([
  "'$(name)' == 'APP.tests'",
  '$(Yes)',
  "'$(Yes)' == 'on' and '$(Unset)' == ''",
  'true Or false And false',
  "$(Ten) > 9 AND '1.10.0' >= '1.9.0' and 0x10 == 16.0",
  "'$(Name.EndsWith('.Tests'))' == 'true'",
  "$(Name.ToLower().Contains(`p.t`)) and !$(Name.StartsWith('app'))",
  "$(Name.StartsWith('app', StringComparison.OrdinalIgnoreCase))",
  "Exists('../../Directory.Build.props') and Exists('..\\App') and !Exists('')",
  "HasTrailingSlash('$(MSBuildThisFileDirectory)') and '$(MSBuildProjectName)' == 'App'",
  "$([MSBuild]::IsTargetFrameworkCompatible('$(TargetFramework)', 'netstandard2.0'))",
  '!$([MSBuild]::IsTargetFrameworkCompatible($(TargetFramework), net9.0))',
  "'$(TargetFrameworkIdentifier)|$(TargetFrameworkVersion)' == '.NETCoreApp|v8.0'",
  "$([MSBuild]::VersionLessThan($([MSBuild]::GetTargetFrameworkVersion('net472')), '4.8'))",
  "$([System.Text.RegularExpressions.Regex]::IsMatch('$(TargetFramework)', '^net\\d'))",
  '$([System.DateTime]::Now.Year) > 2000 or true',
])('decides %s', async (condition) => {
  expect(await truthOf(condition)).toBe('Yes');
});

it.each([
  "'$(OS)' == 'Windows_NT'",
  "$([MSBuild]::IsOSPlatform('OSX'))",
  "'$(Configuration)' == 'Release'",
  "'$(Configuration)|$(Platform)' == 'Staging|x64'",
  "$(Configuration.StartsWith('Store'))",
  "'$(CI)' == 'true'",
  "Exists('not-sent.txt')",
  "$([System.IO.File]::ReadAllText('x')) == 'y'",
  "$([System.Text.RegularExpressions.Regex]::IsMatch('aaa', '(a+)+b'))",
  "'a' == ",
])('keeps both sides of %s', async (condition) => {
  expect(await truthOf(condition)).toBe('No,Yes');
});

it('treats an unset property as unknown only while Directory.Build.props may be missing', async () => {
  expect(await truthOf("'$(IsTest)' == 'true'")).toBe('No');
  expect(await truthOf("'$(IsTest)' == 'true'", {})).toBe('No,Yes');
});

it.each([
  ["$(V.Replace('-x', ''))", '1.2.3'],
  ["$(V.Split('.')[1]).0", '2.0.0'],
  ['$(V.Substring(0, 3))', '1.2.0'],
  ["$([MSBuild]::Add($(V.Length), 1)).$([MSBuild]::ValueOrDefault('$(None)', '4'))", '8.4.0'],
])('expands %s', async (version, expected) => {
  const result = await auditProject(project(properties({ V: '1.2.3-x' }), items(reference('A', version))));
  expect(packagesOf(result)).toEqual([`A@${expected}`]);
});
