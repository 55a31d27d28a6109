// Writes one small project as each package manager locks it. Packages are keyed by `name@version`, one version a name.
import { jsonText, lockfile, runAudit, tableSources } from './core-audit.js';

/** The request that a walk of these files' folder would make. */
export function treeRequest(files) {
  return { manifests: Object.entries(files).map(([path, content]) => ({ path, content: jsonText(content) })) };
}

export const auditTree = (files, sources = {}) => runAudit(treeRequest(files), tableSources(sources));

export function rootOverrides(format, overrides) {
  if (format === 'pnpm') return { pnpm: { overrides } };
  return format === 'npm' || format === 'bun' ? { overrides } : { resolutions: overrides };
}

const mapTable = (table, map) => Object.fromEntries(Object.entries(table ?? {}).map(([key, value]) => map(key, value)));
const isFolder = (range) => /^(?:file|link|portal):/.test(range);

/** `workspaces` and `folders` have a package.json for each folder. The lockfile is the first of the files. */
const writer =
  (format, name, write) =>
  (root, packages, { workspaces = {}, folders = {}, overrides = undefined } = {}) => {
    const entries = Object.entries(packages).map(([key, entry]) => {
      const at = key.lastIndexOf('@');
      return { ...entry, key, name: key.slice(0, at), version: key.slice(at + 1) };
    });
    const locals = Object.entries(folders).map(([folder, manifest]) => {
      const address = root.dependencies[manifest.name];
      return { ...manifest, folder, address, dependencies: address.startsWith('link:') ? {} : manifest.dependencies };
    });
    const listed = Object.keys(workspaces);
    return {
      [name]: write({ root, entries, workspaces, locals, overrides }),
      'package.json': {
        ...root,
        ...(listed.length > 0 && { workspaces: listed }),
        ...(overrides && rootOverrides(format, overrides)),
      },
      ...mapTable({ ...workspaces, ...folders }, (folder, manifest) => [`${folder}/package.json`, manifest]),
    };
  };

/** The ranges under which Yarn files a package. */
function rangesOf(name, { root, entries, workspaces, locals }) {
  const owners = [root, ...entries, ...Object.values(workspaces), ...locals];
  return [...new Set(owners.flatMap(({ dependencies }) => dependencies?.[name] ?? []))];
}

function npm({ root, entries, workspaces, locals }) {
  const installed = [
    ...entries.map(({ name, version, url, ...more }) => [name, { version, resolved: url, ...more }]),
    ...locals.map(({ name, address, dependencies }) => [name, { version: '1.0.0', resolved: address, dependencies }]),
  ];
  return lockfile(Object.fromEntries(installed), root, workspaces);
}

function pnpm({ root, entries, workspaces, locals, overrides }) {
  const versionOf = (name, range) => (isFolder(range) ? range : entries.find((each) => each.name === name).version);
  const importer = ({ dependencies }) => ({
    dependencies: mapTable(dependencies, (name, specifier) => [
      name,
      { specifier, version: versionOf(name, specifier) },
    ]),
  });
  const all = [
    ...entries.map((each) => ({ ...each, resolution: { tarball: each.url } })),
    ...locals
      .filter(({ address }) => !address.startsWith('link:'))
      .map((each) => ({
        ...each,
        key: `${each.name}@${each.address}`,
        resolution: { type: 'directory', directory: each.folder },
      })),
  ];
  return {
    lockfileVersion: '9.0',
    overrides,
    importers: mapTable({ '.': root, ...workspaces }, (folder, manifest) => [folder, importer(manifest)]),
    packages: Object.fromEntries(
      all.map(({ key, resolution, bundledDependencies }) => [key, { resolution, bundledDependencies }]),
    ),
    snapshots: Object.fromEntries(
      all.map(({ key, dependencies }) => [
        key,
        { dependencies: mapTable(dependencies, (name, range) => [name, versionOf(name, range)]) },
      ]),
    ),
  };
}

function bun({ root, entries, workspaces, locals, overrides }) {
  const packages = [
    ...entries.map(({ name, key, url = '', dependencies, peerDependencies }) => [
      name,
      [key, url, { dependencies, peerDependencies }, ''],
    ]),
    ...locals.map(({ name, address, dependencies }) => [name, [`${name}@${address}`, { dependencies }]]),
  ];
  return {
    lockfileVersion: 1,
    workspaces: { '': root, ...workspaces },
    overrides,
    packages: Object.fromEntries(packages),
  };
}

function berry(project) {
  const { root, entries, workspaces, locals, overrides = {} } = project;
  const entry = (descriptors, resolution, { dependencies }) =>
    `"${descriptors.join(', ')}": ${JSON.stringify({ resolution, dependencies })}`;
  const own = (resolution, manifest) => entry([resolution], resolution, manifest);
  return [
    '__metadata: {version: 8}',
    ...Object.entries({ '.': root, ...workspaces }).map(([folder, each]) =>
      own(`${each.name ?? 'app'}@workspace:${folder}`, each),
    ),
    ...locals.map((each) => own(`${each.name}@${each.address}::locator=app%40workspace%3A.`, each)),
    ...entries.map((each) => {
      const { name, version, url } = each;
      const ranges = overrides[name] ? [overrides[name]] : rangesOf(name, project);
      const descriptors = ranges.map((range) => `${name}@npm:${range.startsWith('catalog:') ? `^${version}` : range}`);
      return entry(
        descriptors,
        `${name}@npm:${version}${url ? `::__archiveUrl=${encodeURIComponent(url)}` : ''}`,
        each,
      );
    }),
  ].join('\n');
}

function classic(project) {
  const { entries, locals, overrides = {} } = project;
  const entry = (ranges, { name, version = '1.0.0', url, dependencies = {} }) => [
    `${ranges.map((range) => `"${name}@${range}"`).join(', ')}:`,
    `  version "${version}"`,
    ...(url ? [`  resolved "${url}"`] : []),
    '  dependencies:',
    ...Object.entries(dependencies).map(([required, range]) => `    "${required}" "${range as string}"`),
  ];
  return [
    '# yarn lockfile v1',
    ...entries.flatMap((each) => entry(rangesOf(each.name, project).concat(overrides[each.name] ?? []), each)),
    ...locals.flatMap((each) => entry([each.address], each)),
  ].join('\n');
}

export const LOCK_WRITERS = {
  npm: writer('npm', 'package-lock.json', npm),
  pnpm: writer('pnpm', 'pnpm-lock.yaml', pnpm),
  bun: writer('bun', 'bun.lock', bun),
  berry: writer('berry', 'yarn.lock', berry),
  classic: writer('classic', 'yarn.lock', classic),
};
