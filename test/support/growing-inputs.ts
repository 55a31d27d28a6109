// Audit requests of any size, in several shapes for each format. A shape takes a size and a seeded `pick`, which
// gives a whole number below its argument.
import { auditJob } from '../../src/core/audit/audit-job.js';
import { lockfile, tableSources, vulnerability } from './core-audit.js';
import { imported, items, project, properties, reference } from './msbuild.js';
import { assetsOf, lockOf } from './restored-files.js';

export const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
export const table = (count, make) => Object.fromEntries(times(count, make));
const lines = (count, make) => times(count, make).join('\n');
const text = (content) => (typeof content === 'string' ? content : JSON.stringify(content, null, 1));

export const request = (filename, content, files = {}) => ({
  filename,
  content: text(content),
  files: Object.entries(files).map(([path, each]) => ({ path, content: text(each) })),
});

/** Every package is vulnerable, so that its line and its paths are worked out too. */
export async function auditWithPolicy(files) {
  const advisories = new Proxy({}, { get: () => [vulnerability('GHSA-x', 'High', { aliases: ['CVE-1'] })] });
  const { result, verdict } = await auditJob({ files, now: 0 }, tableSources({ advisories }));
  const hasPolicy = files.files?.some(({ path }) => path === '.service.yml');
  if (hasPolicy && verdict.policy.violations[0].rule === 'invalidPolicy')
    throw new Error(verdict.policy.violations[0].message);
  return result;
}

const declared = (n, version = '1.0.0') => table(n, (i) => [`p${i}`, version]);
const someOf = (n, pick, version = '1.0.0') => table(3, () => [`p${pick(n)}`, version]);
const PEERS = (n) => ({ 'package.json': { name: 'app', peerDependencies: declared(n) } });
const members = (n) => table(n, (i) => [`w/${i}/package.json`, { name: `w${i}`, dependencies: { p0: '1.0.0' } }]);

const classicEntry = (name, requires = {}) =>
  `${name}@1.0.0:\n  version "1.0.0"\n  dependencies:\n${Object.keys(requires)
    .map((each) => `    ${each} "1.0.0"\n`)
    .join('')}`;
const berry = (entries) =>
  Object.entries({ __metadata: { version: 8 }, ...entries })
    .map(([key, value]) => `${key === '__metadata' ? key : `"${key}"`}: ${JSON.stringify(value)}`)
    .join('\n');
const berryEntry = (resolution, dependencies = {}) => [resolution, { version: '1.0.0', resolution, dependencies }];
const pnpm = (importers, snapshots = {}, packages = {}) => ({ lockfileVersion: '9.0', importers, packages, snapshots });
const bun = (workspaces, packages = {}) => ({ lockfileVersion: 1, workspaces, packages });
const nugetEntry = (dependencies = {}) => ({ type: 'Direct', resolved: '1.0.0', dependencies });
const assets = (targets, ids) => ({
  version: 3,
  targets,
  projectFileDependencyGroups: { 'net8.0': ids.map((id) => `${id} >= 1.0.0`) },
});
const component = (i) => ({
  'bom-ref': `p${i}`,
  name: `p${i}`,
  purl: `pkg:npm/p${i}@1.0.0`,
  licenses: [{ expression: 'MIT' }],
});
const packageVersions = (n) => items(lines(n, (i) => `<PackageVersion Include="P${i}" Version="1.0.0" />`));
/** Gives a different spelling of one framework for each number. */
const spelling = (i) => `${' '.repeat(i % 40)}net8.0${' '.repeat(i / 40)}`;

/** The shapes are keyed by a file name that their parser accepts. Each gives the content, and any companions. */
export const MANIFEST_SHAPES = {
  'package-lock.json': {
    'a random graph': (n, pick) => [
      lockfile(
        table(n, (i) => [`p${i}`, { version: '1.0.0', dependencies: someOf(n, pick) }]),
        { dependencies: declared(n / 10) },
      ),
    ],
    'a chain': (n) => [
      lockfile(
        table(n, (i) => [`p${i}`, { version: '1.0.0', dependencies: { [`p${i + 1}`]: '1' } }]),
        { dependencies: declared(1) },
      ),
    ],
    'versions of one package': (n) => [lockfile(table(n, (i) => [`p${i}`, { name: 'a', version: `1.0.${i}` }]))],
    'the nested layout': (n, pick) => [
      {
        lockfileVersion: 1,
        dependencies: table(n, (i) => [
          `p${i}`,
          { version: '1.0.0', requires: someOf(n, pick), dependencies: { a: { version: '1.0.0' } } },
        ]),
      },
    ],
    workspaces: (n) => [
      lockfile(
        { p0: { version: '1.0.0' } },
        {},
        table(n, (i) => [`w/${i}`, {}]),
      ),
      members(n),
    ],
    'spellings of one folder': (n) => [
      lockfile(
        {},
        {},
        table(n, (i) => [`w${i}/..`, {}]),
      ),
      PEERS(n),
    ],
  },
  'yarn.lock': {
    'a random graph of Yarn 1': (n, pick) => [
      lines(n, (i) => classicEntry(`p${i}`, someOf(n, pick))),
      { 'package.json': { dependencies: declared(n / 10) } },
    ],
    'listed workspaces of Yarn 1': (n) => [
      classicEntry('p0'),
      { 'package.json': { workspaces: ['x/**/y', ...times(n, (i) => `w/${i}`)] }, ...members(n) },
    ],
    'a random graph of Yarn 4': (n, pick) => [
      berry(
        Object.fromEntries([
          berryEntry('app@workspace:.', declared(n / 10)),
          ...times(n, (i) => berryEntry(`p${i}@npm:1.0.0`, someOf(n, pick))),
        ]),
      ),
    ],
    'replaced ranges of Yarn 4': (n) => [berry(table(n, (i) => berryEntry(`a@npm:1.0.${i}`, { a: `^1.0.${i}` })))],
    'spellings of one folder': (n) => [berry(table(n, (i) => berryEntry(`w${i}@workspace:w${i}/..`))), PEERS(n)],
  },
  'pnpm-lock.yaml': {
    'a random graph': (n, pick) => [
      pnpm(
        { '.': { dependencies: declared(n / 10) } },
        table(n, (i) => [`p${i}@1.0.0`, { dependencies: someOf(n, pick) }]),
      ),
    ],
    'peers of one package': (n) => [
      pnpm(
        { '.': {} },
        table(n, (i) => [`a@1.0.0(p@${i})`, {}]),
        { 'a@1.0.0': { resolution: { integrity: 'sha512-a' } } },
      ),
    ],
    'block style in version 6': (n) => [
      `lockfileVersion: '6.0'\npackages:\n${lines(n, (i) => `  /p${i}@1.0.0:\n    dev: false`)}`,
    ],
    'spellings of one folder': (n) => [pnpm(table(n, (i) => [`w${i}/..`, {}])), PEERS(n)],
  },
  'bun.lock': {
    'a random graph': (n, pick) => [
      bun(
        { '': { dependencies: declared(n / 10) } },
        table(n, (i) => [`p${i}`, [`p${i}@1.0.0`, '', { dependencies: someOf(n, pick) }]]),
      ),
    ],
    'comments and trailing commas': (n) => [
      `{"lockfileVersion": 1, "workspaces": {"": {}}, "packages": {${lines(n, (i) => `/* ${i} */ "p${i}": ["p${i}@1.0.0",],`)}}}`,
    ],
    'spellings of one folder': (n) => [bun({ '': {}, ...table(n, (i) => [`w${i}/..`, {}]) }), PEERS(n)],
  },
  'package.json': {
    'exact versions': (n) => [{ dependencies: declared(n), devDependencies: declared(n) }],
    ranges: (n, pick) => [{ dependencies: table(n, (i) => [`p${i}`, `^${pick(1000)}.${i}.0`]) }],
  },
  'packages.lock.json': {
    'a random graph': (n, pick) => [
      { version: 1, dependencies: { 'net8.0': table(n, (i) => [`p${i}`, nugetEntry(someOf(n, pick))]) } },
    ],
    runtimes: (n) => [
      {
        version: 1,
        dependencies: table(n, (i) => [`net8.0/r${i}`, { a: { ...nugetEntry({ a: '1' }), resolved: `1.0.${i}` } }]),
      },
    ],
  },
  'project.assets.json': {
    'a random graph': (n, pick) => [
      assets(
        { 'net8.0': table(n, (i) => [`p${i}/1.0.0`, { dependencies: someOf(n, pick) }]) },
        Object.keys(declared(n / 10)),
      ),
    ],
    'spellings of one framework': (n) => [
      assets(
        table(n, (i) => [spelling(i), {}]),
        Object.keys(declared(n)),
      ),
    ],
  },
  'app.cs': {
    packages: (n) => [times(n, (i) => `#:package P${i}@1.0`).join('\n')],
    'comments and properties': (n) => [times(n, (i) => `/* a */ // b\n#:property V${i}=1`).join('\n')],
  },
  'App.csproj': {
    'references under conditions': (n) => [
      project(
        lines(n, (i) => properties({ [`V${i}`]: '1.0' }) + items(reference(`P${i}`, `$(V${i})`), `'$(V${i})' != ''`)),
      ),
    ],
    'excluded and updated items': (n) => [
      project(
        items(
          reference(times(n, (i) => `P${i}`).join(';'), '1.0', `Exclude="${times(n, (i) => `Q${i}`).join(';')}"`) +
            lines(n, (i) => `<PackageReference Update="P${i}" Version="2.0" />`),
        ),
      ),
    ],
    'a chain of item types': (n) => [
      project(
        items(
          `<T0 Include="A" />${lines(n, (i) => `<T${i + 1} Include="@(T${i})" />`)}${reference(`@(T${n})`, '1.0')}`,
        ),
      ),
    ],
    'imports that may not exist': (n) => [
      project(lines(n, (i) => `<Import Project="${i}.props" Condition="Exists('${i}.props')" />`)),
      table(n, (i) => [`${i}.props`, imported(items(reference(`P${i}`, '1.0')))]),
    ],
    'referenced projects': (n) => [
      project(items(lines(n, (i) => `<ProjectReference Include="${i}/L${i}.csproj" />`))),
      table(n, (i) => [`${i}/L${i}.csproj`, project(items(reference(`P${i}`, '1.0')))]),
    ],
    'a search in a long text': (n) => [
      project(properties({ A: 'a'.repeat(20 * n), B: `${'a'.repeat(10 * n)}b`, V: '$(A.LastIndexOf($(B)))' })),
    ],
  },
  'tools.proj': {
    downloads: (n) => [project(items(lines(n, (i) => `<PackageDownload Include="P${i}" Version="[1.0];[2.0]" />`)))],
    'SDKs from global.json': (n) => [
      project(lines(n, (i) => `<Sdk Name="S${i}" />`)),
      { 'global.json': { 'msbuild-sdks': table(n, (i) => [`S${i}`, '1.0.0']) } },
    ],
  },
  'packages.config': {
    packages: (n) => [`<packages>${lines(n, (i) => `<package id="P${i}" version="1.0" />`)}</packages>`],
    'versions of one package': (n) => [
      `<packages>${lines(n, (i) => `<package id="A" version="1.${i}" />`)}</packages>`,
    ],
  },
  'Directory.Packages.props': {
    versions: (n) => [imported(packageVersions(n))],
    'one version under many conditions': (n) => [
      imported(lines(n, (i) => items(`<PackageVersion Include="A" Version="1.${i}" />`, `'$(X${i})' == 'y'`))),
    ],
  },
  'app.cdx.json': {
    'a random graph in CycloneDX': (n, pick) => [
      {
        bomFormat: 'CycloneDX',
        metadata: { component: { 'bom-ref': 'app', name: 'app' } },
        components: times(n, component),
        dependencies: [
          { ref: 'app', dependsOn: Object.keys(declared(n / 10)) },
          ...times(n, (i) => ({ ref: `p${i}`, dependsOn: Object.keys(someOf(n, pick)) })),
        ],
      },
    ],
    'a random graph in SPDX': (n, pick) => [
      {
        spdxVersion: 'SPDX-2.3',
        packages: times(n, (i) => ({
          SPDXID: `p${i}`,
          licenseDeclared: `MIT OR LicenseRef-${pick(n)}`,
          externalRefs: [{ referenceType: 'purl', referenceLocator: `pkg:npm/p${i}@1.0.0` }],
        })),
        relationships: times(n, (i) => ({
          spdxElementId: `p${i}`,
          relationshipType: 'DEPENDS_ON',
          relatedSpdxElement: `p${pick(n)}`,
        })),
      },
    ],
  },
};

const versionsOfA = (n, more = () => ({})) =>
  lockfile(table(n, (i) => [`p${i}`, { name: 'a', version: `1.0.${i}`, ...more(i) }]));
const withPolicy = (lock, rules) => request('package-lock.json', lock, { '.service.yml': `policy:\n${rules}` });

export const POLICY_SHAPES = {
  'ignores of one id for other packages': (n) =>
    withPolicy(versionsOfA(n), `  ignore:\n${lines(n, (i) => `    - { id: CVE-1, package: q${i}, reason: r }`)}`),
  'aliases of one ignore': (n) =>
    withPolicy(
      versionsOfA(n),
      `  ignore:\n    - &a { id: CVE-1, package: q, reason: r }\n${lines(n, () => '    - *a')}`,
    ),
  'a long list of licences': (n) =>
    withPolicy(
      versionsOfA(n, (i) => ({ license: `MIT AND LicenseRef-${i}` })),
      `  blockedLicenses: [${times(n, (i) => `LicenseRef-${2 * i}`)}]`,
    ),
};

const inTree = (files) => ({ manifests: request('', '', files).files });

/** Half of the file's references are still in the project, which has as many new ones. */
const outgrown = (path, make) => (n, pick) =>
  inTree({
    'App.csproj': project(items(lines(n / 5, (i) => reference(`p${i + n / 10}`, '1.0')))),
    [path]: make(
      table(n, (i) => [`p${i}`, { version: '1.0.0', needs: someOf(n, pick), asked: i < n / 5 ? '1.0' : undefined }]),
    ),
  });

export const TREE_SHAPES = {
  'overrides that npm has not applied': (n) =>
    inTree({
      'package-lock.json': lockfile(
        table(n, (i) => [`p${i}`, { version: '1.0.0', dependencies: { [`p${(i + 1) % n}`]: '1' } }]),
      ),
      'package.json': { overrides: table(n, (i) => [`p${i}`, { '.': '2.0.0', p0: `3.0.${i}` }]) },
    }),
  'local folders with development dependencies': (n) =>
    inTree({
      'package-lock.json': lockfile(
        table(n, (i) => [`w${i}`, { resolved: `file:w/${i}`, peerDependencies: { [`q${i}`]: '1' } }]),
      ),
      ...table(n, (i) => [`w/${i}/package.json`, { devDependencies: { [`d${i}`]: '1' } }]),
    }),
  'workspaces that left lockfiles behind': (n) =>
    inTree({
      'pnpm-lock.yaml': pnpm(table(n / 2, (i) => [`w/${i}`, {}])),
      ...table(n / 2, (i) => [`w/${i}/pnpm-lock.yaml`, pnpm({ '.': {} })]),
      ...members(n / 2),
    }),
  'a project that has outgrown its lock file': outgrown('packages.lock.json', lockOf),
  'a project that has outgrown its assets file': outgrown('obj/project.assets.json', assetsOf),
  'projects with an assets file each': (n) =>
    inTree({
      ...table(n / 2, (i) => [`src/P${i}/P${i}.csproj`, project(items(reference('A', '1.0')))]),
      ...table(n / 2, (i) => [
        `artifacts/obj/P${i}/project.assets.json`,
        assetsOf({ A: { version: '1.0.0', asked: '1.0' } }),
      ]),
    }),
  'the workspaces of one lockfile': (n) =>
    inTree({ 'pnpm-lock.yaml': pnpm(table(n, (i) => [`w/${i}`, {}])), ...members(n) }),
  'projects with a lock file each': (n) =>
    inTree(
      Object.fromEntries(
        times(n / 2, (i) => [
          [`${i}/App.csproj`, project()],
          [`${i}/packages.lock.json`, { version: 1, dependencies: { 'net8.0': { [`p${i}`]: nugetEntry() } } }],
        ]).flat(),
      ),
    ),
};
