import fc from 'fast-check';
import { load } from 'js-yaml';
import { parse } from 'jsonc-parser';
import { jsonText, lockfile, tableSources, vulnerability, runAudit } from '../../../test/support/core-audit.js';
import {
  BUN,
  NUGET_ASSETS,
  NUGET_LOCK,
  PNPM_9,
  YARN_BERRY,
  YARN_CLASSIC,
} from '../../../test/support/lockfile-samples.js';
import { Failure } from '../model/errors.js';
import { npmVersions } from '../ecosystems/npm/version.js';
import { nugetVersions } from '../ecosystems/nuget/version.js';

const entry = { version: '1.0.0', resolved: 'https://registry.example/a/-/a-1.0.0.tgz', license: 'MIT', dev: true };
const declared = { dependencies: { a: '1.0.0', b: 'npm:@s/c@^2' }, devDependencies: { w: 'file:w' } };
const JSON_SEEDS = [
  [
    'package-lock.json',
    lockfile({ a: entry, b: { name: '@s/c', version: '2.0.0' }, w: { link: true, resolved: 'w' } }, declared, {
      w: declared,
    }),
  ],
  [
    'npm-shrinkwrap.json',
    { lockfileVersion: 1, dependencies: { a: { ...entry, dependencies: { b: { version: 'npm:c@1.0.0' } } } } },
  ],
  ['package.json', { name: 'app', ...declared }],
  ['packages.lock.json', NUGET_LOCK],
  ['project.assets.json', NUGET_ASSETS],
  ['bun.lock', parse(BUN)],
  ['pnpm-lock.yaml', load(PNPM_9)],
];
const TEXT_SEEDS = [
  ['yarn.lock', YARN_CLASSIC],
  ['yarn.lock', YARN_BERRY],
  ['pnpm-lock.yaml', PNPM_9],
  ['bun.lock', BUN],
];
const CONFIG = '<packages><package id="A" version="1.0" developmentDependency="true" /></packages>';
const CENTRAL = `<Project><ItemGroup>
  <PackageVersion Include="A" Version="1.0" /><GlobalPackageReference Include="B" Version="$(V)" />
</ItemGroup></Project>`;
const PROJECT = `<Project Sdk="Microsoft.NET.Sdk"><Import Project="$(MSBuildThisFileDirectory)*.props" />
<PropertyGroup><TargetFrameworks>net48;net8.0</TargetFrameworks><V>$(TargetFramework.Substring(3).Split('.')[0])</V></PropertyGroup>
<ItemGroup Condition="!('$(OS)' == 'Unix') Or $([MSBuild]::VersionLessThan($(V), '9'))">
  <PackageReference Include="D" Version="$(V).0" /><ProjectReference Include="../B.csproj" />
  <PackageReference Include="A;B" Version="[1.0,2.0)" />
  <PackageReference Update="A"><Version>1.2.3-rc.1</Version></PackageReference>
  <Reference><HintPath>..\\packages\\C.1.0.0\\C.dll</HintPath></Reference>
</ItemGroup></Project>`;
const FRAGMENTS = [
  ...'{}[]",:<>&/\\@*;.\0\n\uD800\uFEFF',
  ...['', '__proto__', 'node_modules/', 'npm:', 'file:', '..', '$(', '\\ud800', '9'.repeat(20), '<!DOCTYPE a>', '%'],
];
const fragment = fc.constantFrom(...FRAGMENTS);

/** Every package is vulnerable, so that lines are always looked for, and must have a version that can be matched. */
const sources = tableSources();
sources.advisories.match = ({ ecosystem, version }) => {
  expect({ npm: npmVersions, nuget: nugetVersions }[ecosystem].parse(version)).toBeDefined();
  return [vulnerability('1')];
};

async function expectResultOrFailure(filename, content) {
  const request = { filename, content, licensePolicy: { mode: 'allowlist', licenses: ['MIT'] } };
  const outcome = await runAudit(request, sources).catch((error) => {
    if (!(error instanceof Failure)) throw error;
    return error;
  });
  if (outcome instanceof Failure) expect(outcome.message).toContain(filename);
  else if (outcome.packageCount === 0 || !outcome.complete) expect(outcome.warnings).not.toEqual([]);
  else expect(outcome.highCount).toBe(outcome.packageCount);
}

it.each([
  ...JSON_SEEDS,
  ...TEXT_SEEDS,
  ['App.csproj', PROJECT],
  ['packages.config', CONFIG],
  ['Directory.Packages.props', CENTRAL],
])('survives edits to the text of %s', async (filename, seed) => {
  const text = jsonText(seed);
  const edits = fc.array(fc.tuple(fc.noBias(fc.nat(text.length)), fc.nat(6), fragment), {
    minLength: 1,
    maxLength: 3,
  });
  const edit = (content, [at, removed, added]) => content.slice(0, at) + added + content.slice(at + removed);
  await fc.assert(
    fc.asyncProperty(edits, (chosen) => expectResultOrFailure(filename, chosen.reduce(edit, text))),
    { seed: 1, numRuns: 300 },
  );
});

it.each(JSON_SEEDS)('survives any value or key at any place in %s', async (filename, seed) => {
  const words = fc.array(fragment, { maxLength: 3 }).map((parts) => parts.join(''));
  const slotsOf = (value) =>
    typeof value === 'object' ? Object.keys(value).flatMap((key) => [[value, key], ...slotsOf(value[key])]) : [];
  const place = fc.noBias(fc.nat(slotsOf(seed).length - 1));
  await fc.assert(
    fc.asyncProperty(place, fc.oneof(words, fc.jsonValue({ maxDepth: 2 })), fc.boolean(), (at, value, asKey) => {
      const document = JSON.parse(jsonText(seed));
      const [parent, key] = slotsOf(document)[at];
      if (asKey && typeof value === 'string') parent[key + value] = parent[key];
      else parent[key] = value;
      return expectResultOrFailure(filename, jsonText(document));
    }),
    { seed: 1, numRuns: 300 },
  );
});
