// Projects whose packages depend on what the SDK sets or adds. Each is [properties, items, SDK, file extension].
const LINUX = { OutputType: 'Exe', RuntimeIdentifier: 'linux-x64' };
const PINNED = { ...LINUX, RuntimeFrameworkVersion: '8.0.1' };
const WEB = 'Microsoft.NET.Sdk.Web';
const on = (TargetFramework, more) => ({ TargetFramework, ...more });
const under = (...conditions) =>
  conditions.map((each, n) => `<PackageReference Include="P${n}" Version="1.0.0" Condition="${each}" />`).join('');

const CONDITIONS = under(
  "'$(IsPackable)' == 'true'",
  "'$(IsPackable)' != 'true'",
  "'$(DebugType)' == 'portable'",
  "'$(DebugType)' == 'full'",
  "'$(OutputType)' == 'Exe'",
  "'$(OutputType)' == 'Library'",
  "'$(IsTestProject)' == 'true'",
  "'$(IsPublishable)' == 'true'",
  "'$(Deterministic)' == 'true'",
  "'$(LangVersion)' != ''",
  "'$(Version)' == '1.0.0'",
  "'$(PackageId)' == '$(MSBuildProjectName)'",
  "'$(UsingMicrosoftNETSdkRazor)' == 'true'",
  "$(DefineConstants.Contains('DEBUG'))",
  "$(DefineConstants.Contains('OWN'))",
);

export const SDK_PROJECTS = [
  [on('net8.0'), CONDITIONS],
  [on('net8.0'), CONDITIONS, WEB],
  [on('net8.0'), CONDITIONS, 'Microsoft.NET.Sdk.Worker'],
  [on('net8.0'), CONDITIONS, 'Microsoft.NET.Sdk.Razor'],
  [on('net8.0', { IsTestProject: 'true' }), CONDITIONS],
  [on('net8.0'), '<PackageDownload Include="Tool" Version="[1.0.0];[2.0.0]" />'],
  ...['netstandard1.3', 'netstandard2.0', 'netstandard2.1', 'net48'].map((each) => [on(each)]),
  [on('netstandard1.6', { NETStandardImplicitPackageVersion: '1.6.0' })],
  [on('netstandard2.0', { DisableImplicitFrameworkReferences: 'true' })],
  [on('netstandard2.0'), '<PackageReference Update="NETStandard.Library" Version="2.0.1" />'],
  [on('netstandard2.0'), '<PackageReference Include="NETStandard.Library" Version="2.0.2" />'],
  ...['1.0', '1.1', '2.0', '2.1', '2.2'].flatMap((each) => [
    [on(`netcoreapp${each}`)],
    [on(`netcoreapp${each}`, LINUX)],
  ]),
  [on('netcoreapp2.1', { RuntimeFrameworkVersion: '2.1.4' })],
  [on('netcoreapp2.1', { TargetLatestRuntimePatch: 'true' })],
  [on('netcoreapp2.1'), '<PackageReference Include="Microsoft.AspNetCore.App" />', WEB],
  [on('netcoreapp2.2', LINUX), '<PackageReference Include="Microsoft.AspNetCore.All" />', WEB],
  ...['netcoreapp3.0', 'netcoreapp3.1', 'net5.0', 'net6.0', 'net7.0', 'net8.0'].map((each) => [on(each, LINUX)]),
  [on('net6.0', { ...LINUX, RuntimeIdentifier: 'win10-x64' })],
  [on('net6.0', { ...LINUX, SelfContained: 'false' })],
  ...['SelfContained', 'PublishAot', 'PublishTrimmed', 'PublishSingleFile'].map((each) => [
    on('net8.0', { ...PINNED, [each]: 'true' }),
  ]),
  [on('net8.0', { ...PINNED, SelfContained: 'true' }), '', WEB],
  [on('net8.0', { ...LINUX, SelfContained: 'true' })],
  [on('net8.0', { ...LINUX, SelfContained: 'true', TargetLatestRuntimePatch: 'false' })],
  [on('net8.0', { ...PINNED, SelfContained: 'true', RuntimeIdentifiers: 'linux-x64;osx-arm64' })],
  // With only one of the two, and the downloads for packages switched off, restore leaves out the desktop runtime.
  [
    on('net8.0-windows', {
      ...PINNED,
      RuntimeIdentifier: 'win-x64',
      SelfContained: 'true',
      UseWPF: 'true',
      UseWindowsForms: 'true',
    }),
  ],
  [
    on('net8.0', { ...LINUX, SelfContained: 'true' }),
    '<FrameworkReference Update="Microsoft.NETCore.App" RuntimeFrameworkVersion="8.0.3" />',
  ],
  [on('net8.0'), '', undefined, 'fsproj'],
  [on('net8.0'), '<PackageReference Update="FSharp.Core" Version="6.0.1" />', undefined, 'fsproj'],
];
