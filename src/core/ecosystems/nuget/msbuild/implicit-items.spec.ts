import { audit, packagesOf, warningsOf } from '../../../../../test/support/core-audit.js';
import { auditProject, items, messageOf, properties, reference } from '../../../../../test/support/msbuild.js';

const target = (TargetFramework, body = '', sdk = 'Microsoft.NET.Sdk') =>
  `<Project Sdk="${sdk}">${properties({ TargetFramework })}${body}</Project>`;
const APP = properties({ OutputType: 'Exe', RuntimeIdentifier: 'linux-x64' });

it.each([
  ['netstandard1.3', '', ['NETStandard.Library@1.6.1']],
  ['netstandard1.3', properties({ NETStandardImplicitPackageVersion: '1.6.0' }), ['NETStandard.Library@1.6.0']],
  ['netstandard1.3', properties({ DisableImplicitFrameworkReferences: 'true' }), []],
  ['netstandard1.3', items(reference('netstandard.library', '2.0.1')), ['netstandard.library@2.0.1']],
  ['netstandard1.3', items('<PackageReference Remove="NETStandard.Library" />'), []],
  ['netstandard2.1', '', []],
  ['netcoreapp1.1', '', ['Microsoft.NETCore.App@1.1.2']],
  ['netcoreapp2.1', '', ['Microsoft.NETCore.App@2.1.0']],
  ['netcoreapp2.1', APP, ['Microsoft.NETCore.App@2.1.30']],
  ['netcoreapp2.1', properties({ RuntimeFrameworkVersion: '2.1.4' }), ['Microsoft.NETCore.App@2.1.4']],
  [
    'netcoreapp2.1',
    items('<PackageReference Include="Microsoft.AspNetCore.App" />'),
    ['Microsoft.AspNetCore.App@2.1.1', 'Microsoft.NETCore.App@2.1.0'],
  ],
  ['netcoreapp3.1', '', []],
])('adds to %s with %j', async (framework, body, expected) => {
  const result = await auditProject(target(framework, body));
  expect([packagesOf(result), result.unresolved]).toEqual([expected, []]);
});

it('needs no registry for what every .NET Standard 2.0 project gets', async () => {
  const result = await auditProject(target('netstandard2.0'));
  expect(packagesOf(result)).toEqual(['NETStandard.Library@2.0.3']);
  expect(result.complete).toBe(true);
});

it('names FSharp.Core, and checks it once the project gives a version', async () => {
  const open = await audit('App.fsproj', target('net8.0'));
  expect([open.complete, messageOf(open, 'sdk-chooses-version')]).toEqual([true, expect.stringMatching(/FSharp.Core/)]);
  const update = items('<PackageReference Update="FSharp.Core" Version="6.0.1" />');
  expect(packagesOf(await audit('App.fsproj', target('net8.0', update)))).toEqual(['FSharp.Core@6.0.1']);
});

it('adds the references of MSTest.Sdk, and names those whose version is inside it', async () => {
  const result = await auditProject(target('net8.0', '', 'MSTest.Sdk/3.6.4'));
  expect(packagesOf(result)).toEqual(['MSTest.Sdk@3.6.4', 'MSTest.TestAdapter@3.6.4', 'MSTest.TestFramework@3.6.4']);
  expect(warningsOf(result)).toEqual(['direct-only', 'sdk-chooses-version']);
  expect(messageOf(result, 'sdk-chooses-version')).toContain('Microsoft.Testing.Extensions.TrxReport');
});

it("adds Aspire's packages in the version of its host, and none of the services that it starts", async () => {
  const body = items(`${reference('Aspire.Hosting.AppHost', '9.1.0')}<ProjectReference Include="../Api/Api.csproj" />`);
  const result = await auditProject(target('net8.0', `<Sdk Name="Aspire.AppHost.Sdk" Version="9.0.0" />${body}`));
  expect(packagesOf(result)).toEqual(
    expect.arrayContaining(['Aspire.AppHost.Sdk@9.0.0', 'Aspire.Dashboard.Sdk.linux-x64@9.1.0']),
  );
  expect(warningsOf(result)).toEqual(['direct-only']);
  const bare = await auditProject(target('net10.0', '', 'Aspire.AppHost.Sdk/13.0.0'));
  expect(packagesOf(bare)).toContain('Aspire.Hosting.AppHost@13.0.0');
});
