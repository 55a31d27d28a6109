import {
  failure,
  fieldOf,
  jsonText,
  lockfile,
  packagesOf,
  tableSources,
  warningsOf,
  runAudit,
} from '../../../test/support/core-audit.js';
import { takeInventory } from './run-audit.js';

const ONE = { version: '1.0.0' };
const USES_A = { dependencies: { a: '1.0.0' } };
const LOCK = lockfile({ a: ONE }, USES_A);
const listed = (files) => Object.entries(files).map(([path, content]) => ({ path, content: jsonText(content) }));
const auditTree = (files, more = {}) => runAudit({ manifests: listed(files), ...more }, tableSources());
const many = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, index) => entry(index)));

it('reports a package once with all its sources, as dev only if it is in every manifest', async () => {
  const result = await auditTree({
    'y/package-lock.json': lockfile({ a: { ...ONE, devOptional: true }, b: { ...ONE, dev: true } }),
    'x\\package-lock.json': lockfile({ a: { ...ONE, dev: true }, b: { ...ONE, dev: true } }),
  });
  expect(fieldOf(result, 'sources').a).toEqual([{ path: 'x/package-lock.json' }, { path: 'y/package-lock.json' }]);
  expect(fieldOf(result, 'dev')).toEqual({ a: false, b: true });
  expect(result.complete).toBe(true);
});

it.each(['package-lock.json', 'package.json'])('audits the other of the pair when %s is broken', async (broken) => {
  const result = await auditTree({ 'package-lock.json': LOCK, 'package.json': USES_A, [broken]: '{' });
  expect([packagesOf(result), result.complete]).toEqual([['a@1.0.0'], false]);
  expect(result.warnings[0]).toEqual({ code: 'unreadable-manifest', message: expect.stringContaining(broken) });
});

describe('an empty NuGet lock file', () => {
  const project = `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup>
    <ItemGroup><PackageReference Include="A" Version="1.0" /></ItemGroup></Project>`;

  it.each([
    ['packages.lock.json', ''],
    ['packages.My_App.lock.json', '\uFEFF\r\n'],
  ])('named %s leaves its project to be audited', async (name, content) => {
    const result = await auditTree({ 'My App.csproj': project, [name]: content });
    expect([packagesOf(result), warningsOf(result)]).toEqual([['A@1.0.0'], ['direct-only']]);
  });

  it.each(['other/packages.lock.json', 'packages.Other.lock.json'])(
    'at %s lacks its project, and is reported',
    async (path) => {
      expect(warningsOf(await auditTree({ 'App.csproj': project, [path]: '' }))).toContain('unreadable-manifest');
    },
  );
});

it('records which manifests were read completely', async () => {
  const manifests = listed({ 'a/package-lock.json': LOCK, 'a/package.json': USES_A, 'b/package.json': USES_A, c: '' });
  expect((await takeInventory({ manifests }, tableSources().registry)).inventory.manifests).toEqual([
    { path: 'a/package-lock.json', complete: true },
    { path: 'a/package.json', complete: true, coveredBy: 'a/package-lock.json' },
    { path: 'b/package.json', complete: false },
    { path: 'c', complete: false },
  ]);
});

it('notices a workspace that asks for more than the root lockfile holds', async () => {
  const result = await auditTree({
    'package-lock.json': lockfile({ a: ONE }, {}, { ui: USES_A }),
    'ui/package.json': { dependencies: { a: '1.0.0', added: '^1' } },
  });
  expect(result).toMatchObject({ complete: false, unresolved: [{ id: 'added' }] });
  expect(result.warnings.filter(({ message }) => !message.includes('package-lock.json'))).toEqual([]);
});

it('sums up the warnings of 2,000 manifests', async () => {
  const result = await auditTree(many(2000, (index) => [`${index}/package.json`, index % 2 ? USES_A : '{']));
  expect(warningsOf(result)).toHaveLength(42);
  expect(result.warnings.at(-1).message).toMatch(/package\.json and 975 more/);
});

it.each([
  ['invalid', /None of the 2 .* a\/package.json is not valid/, { 'a/package.json': '{', 'b/package.json': '' }],
  ['invalid', /no manifest/, { 'Directory.Build.props': '<Project/>' }],
  ['invalid', /twice/, { 'package.json': USES_A, './package.json': '{}' }],
  ['too-large', /2000 manifests/, many(2001, (index) => [`${index}/package.json`, '{}'])],
])('refuses a tree as %s: %s', async (kind, message, files) => {
  await expect(auditTree(files)).rejects.toMatchObject(failure(kind, message));
});

it('limits the packages of all manifests together', async () => {
  const half = (part) => [`${part}/package-lock.json`, lockfile(many(25_001, (index) => [`p${part}-${index}`, ONE]))];
  await expect(auditTree(many(2, half))).rejects.toMatchObject(failure('too-large', /50000 packages/));
});

describe('.NET projects', () => {
  const project = (framework, id) =>
    `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>${framework}</TargetFramework></PropertyGroup>
     <ItemGroup><PackageReference Include="${id}" Version="1.0.0" /></ItemGroup></Project>`;
  const files = {
    'A/A.csproj': project('net8.0', 'New'),
    'B/B.csproj': project('net48', 'Old'),
    'package-lock.json': LOCK,
  };

  it('are skipped with a notice when they lack the target framework', async () => {
    const result = await auditTree(files, { targetFramework: 'net8.0' });
    expect(packagesOf(result)).toEqual(['a@1.0.0', 'New@1.0.0']);
    expect(result.warnings[0]).toEqual({ code: 'framework-skipped', message: expect.stringContaining('B/B.csproj') });
  });

  it('are refused when none has the target framework', async () => {
    const refusal = failure('invalid', /No project .* net6\.0/);
    await expect(auditTree(files, { targetFramework: 'net6.0' })).rejects.toMatchObject(refusal);
  });

  it('stand for the packages.config beside them', async () => {
    const config = '<packages><package id="Old" version="1.0.0" /></packages>';
    const manifests = listed({ 'A/A.csproj': '<Project/>', 'A/packages.config': config, 'B/packages.config': config });
    expect((await takeInventory({ manifests }, tableSources().registry)).inventory.manifests).toEqual([
      { path: 'A/A.csproj', complete: true, declaredIn: ['A/packages.config'] },
      { path: 'A/packages.config', complete: true, coveredBy: 'A/A.csproj' },
      { path: 'B/packages.config', complete: true },
    ]);
  });
});
