import { audit, fieldOf, packagesOf, vulnerability } from '../../../../../test/support/core-audit.js';
import {
  auditProject,
  imported,
  items,
  messageOf,
  project,
  properties,
  reference,
} from '../../../../../test/support/msbuild.js';

const VERSIONS = items(`<PackageVersion Include="a" Version="1.0" /><PackageVersion Include="B" Version="1.0" />
  <PackageVersion Include="Unused" Version="1.0" /><GlobalPackageReference Include="Tool" Version="3.0" />`);
const CENTRAL = imported(properties({ ManagePackageVersionsCentrally: 'true' }), VERSIONS);
const APP = project(items('<PackageReference Include="A" /><PackageReference Include="B" VersionOverride="2.0" />'));

it('joins references to central versions, overrides and global references', async () => {
  const advisories = { 'Tool@3.0.0': [vulnerability('1')] };
  const result = await auditProject(APP, { 'Directory.Packages.props': CENTRAL }, { advisories });
  expect(packagesOf(result)).toEqual(['A@1.0.0', 'B@2.0.0', 'Tool@3.0.0']);
  expect(result.reports[2]).toMatchObject({ dev: true, sources: [{ path: 'Directory.Packages.props', line: 3 }] });
});

it.each([
  [{}, /Include Directory.Packages.props/],
  [{ 'Directory.Packages.props': imported(VERSIONS) }, /ManagePackageVersionsCentrally/],
  [{ 'Directory.Packages.props': CENTRAL.replace('"a"', '"Other"') }, /Add a PackageVersion/],
])('says why a central version is missing %#', async (files, remedy) => {
  const result = await auditProject(APP, files);
  expect(result).toMatchObject({ complete: false, unresolved: [{ id: 'A', reason: 'no-version' }] });
  expect(messageOf(result, 'missing-version')).toMatch(remedy);
});

it('checks every version of a Directory.Packages.props sent alone, and calls that incomplete', async () => {
  const old = items('<PackageVersion Update="B" Version="0.5" />', "'$(TargetFramework)' == 'net48'");
  const result = await audit('Directory.Packages.props', imported(VERSIONS, old));
  expect(packagesOf(result)).toEqual(['a@1.0.0', 'B@0.5.0', 'B@1.0.0', 'Tool@3.0.0', 'Unused@1.0.0']);
  expect(result.complete).toBe(false);
});

it('calls a private package dev only when it cannot ship', async () => {
  const tool = reference('Tool', '1.0', 'PrivateAssets="All" IncludeAssets="runtime; build; analyzers"');
  const result = await auditProject(project(items(tool + reference('Library', '1.0', 'PrivateAssets="all"'))));
  expect(fieldOf(result, 'dev')).toEqual({ Tool: true, Library: null });
});
