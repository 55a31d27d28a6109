import { failure, packagesOf } from '../../../../test/support/core-audit.js';
import { auditTree } from '../../../../test/support/core-tree.js';

const PATH = '.config/dotnet-tools.json';

it('reads each tool as a direct development package', async () => {
  const result = await auditTree({ [PATH]: '{ "tools": {\n// For installers.\n"wix": { "version": "4.0" },\n} }' });
  expect(packagesOf(result)).toEqual(['wix@4.0.0']);
  expect(result).toMatchObject({ complete: true, reports: [{ direct: true, dev: true, sources: [{ line: 3 }] }] });
});

it('is incomplete when a tool has no single version', async () => {
  const result = await auditTree({ [PATH]: { tools: { a: {}, b: { version: '1.*' }, c: { version: 'x' } } } });
  expect(result.unresolved.map(({ reason }) => reason)).toEqual(['no-version', 'not-pinned', 'invalid']);
  expect(result.complete).toBe(false);
});

it.each([{}, { tools: [] }])('refuses %j', async (content) => {
  await expect(auditTree({ [PATH]: content })).rejects.toMatchObject(failure('invalid', /no "tools" object/));
});

it('does not hide that no project has the framework that was asked for', async () => {
  const project =
    '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup></Project>';
  const audit = auditTree({ [PATH]: { tools: {} }, 'App.csproj': project }, { targetFramework: 'net9.0' });
  await expect(audit).rejects.toMatchObject(failure('invalid', /No project that could be read targets net9.0/));
});

it('checks a tool that a project references in the way of .NET Core 2', async () => {
  const project = `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup>
    <ItemGroup><DotNetCliToolReference Include="Acme.Tool" Version="2.0.4" /></ItemGroup></Project>`;
  expect(packagesOf(await auditTree({ 'App.csproj': project }))).toEqual(['Acme.Tool@2.0.4']);
});
