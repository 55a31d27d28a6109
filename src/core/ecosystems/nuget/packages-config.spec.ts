import { audit, failure, fieldOf, packagesOf } from '../../../../test/support/core-audit.js';
import { auditProject, imported, items, messageOf, properties } from '../../../../test/support/msbuild.js';

const CONFIG = `<packages><package id="A" version="1.2" allowedVersions="[1,2)" />
  <package id="Tool" version="2.0.0.1" developmentDependency="true" /></packages>`;
const LEGACY = imported(
  properties({ TargetFrameworkVersion: 'v4.7.2' }),
  items('<None Include="packages.config" />'),
  '<Import Project="$(MSBuildToolsPath)\\Microsoft.CSharp.targets" />',
  '<Import Project="..\\packages\\Tool.2.0.0.1\\build\\Tool.targets" />',
);

it.each([
  ['alone', () => audit('Packages.config', CONFIG)],
  ['beside a legacy project', () => auditProject(LEGACY, { 'src/App/packages.config': CONFIG })],
])('is the complete list %s', async (_, run) => {
  const result = await run();
  expect(packagesOf(result)).toEqual(['A@1.2.0', 'Tool@2.0.0.1']);
  expect([result.complete, fieldOf(result, 'dev')]).toEqual([true, { A: null, Tool: true }]);
});

it('is asked for when a project names it', async () => {
  const result = await auditProject(LEGACY);
  expect([result.complete, messageOf(result, 'missing-import')]).toEqual([
    false,
    expect.stringContaining('packages.config'),
  ]);
});

it('lists a package without an exact version as unresolved', async () => {
  const result = await audit(
    'packages.config',
    '<packages><package id="A" version="1.*" /><package id="B" /></packages>',
  );
  expect(result.unresolved.map(({ reason }) => reason)).toEqual(['invalid', 'no-version']);
});

it.each(['<configuration />', '<packages><package version="1.0" /></packages>'])('refuses %s', async (content) => {
  await expect(audit('packages.config', content)).rejects.toMatchObject(failure('invalid', /not a packages.config/));
});
