// The layouts of versions 5, 6 and 9: https://github.com/pnpm/spec/tree/master/lockfile
import type { SourceFile } from '../../model/audit-request.js';
import { shapeFailure } from '../../model/file-failures.js';
import { normalizePath } from '../../model/file-tree.js';
import type { ManifestParser, ParseContext, ParsedManifest } from '../../model/manifest.js';
import { isJsonObject, type JsonObject } from '../../model/read-json.js';
import { readYaml, type YamlStream } from '../../model/read-yaml.js';
import { fileWithLines, unknownVersionNotice, type GraphNode } from '../../model/resolution-graph.js';
import { memberReader, specifierText } from './declarations.js';
import { LockBuilder, overriddenNames, splitDescriptor } from './lock-builder.js';
import { invalidEntry, notFromRegistry, readPackageEntry, type Locked } from './lock-entry.js';
import { isOutsideProject } from './specifier.js';

const KNOWN_VERSIONS = [5, 6, 9];
const PRODUCTION_SECTIONS = ['dependencies', 'optionalDependencies'];
/** pnpm's own binaries and plugins, which it keeps in a document before the project's. */
const TOOL_SECTIONS = ['configDependencies', 'packageManagerDependencies'];
const IMPORTER_SECTIONS = [...PRODUCTION_SECTIONS, 'devDependencies', ...TOOL_SECTIONS];

interface PnpmDocument {
  readonly major: number;
  readonly importers: JsonObject;
  readonly packages: JsonObject;
  readonly snapshots: JsonObject;
  readonly overrides: unknown;
}

type Find = (name: string, reference: string) => GraphNode | undefined;

export const pnpmLockParser: ManifestParser = {
  files: ['pnpm-lock.yaml'],
  companions: ['pnpm-workspace.yaml'],
  extract,
};

function extract(source: SourceFile, { tree }: ParseContext): ParsedManifest {
  const yaml = tree.parse(source, readYaml);
  const lock = new LockBuilder(source.path, 'Run pnpm install and audit the new lockfile');
  const documents = yaml.documents.filter((each) => each !== '').map((each) => readDocument(source, each));
  if (documents.every(holdsToolsAlone)) throw shapeFailure(source, 'a pnpm lockfile', 'it describes no project');
  const unknown = documents.find(({ major }) => !KNOWN_VERSIONS.includes(major));
  if (unknown) lock.notices.push(unknownVersionNotice(source.path, unknown.major));

  const readMember = memberReader(source, tree);
  for (const document of documents) {
    const find = addPackages(lock, document, yaml);
    const overridden = overriddenNames(document.overrides);
    const isProject = !holdsToolsAlone(document);
    for (const [folder, importer] of Object.entries(document.importers)) {
      const locked = addImporter(lock, folder, importer, find);
      const manifest = isProject && readMember(folder);
      if (manifest) lock.compare(manifest, locked, overridden);
    }
  }
  return lock.finish(fileWithLines(source.path));
}

function readDocument(source: SourceFile, document: unknown): PnpmDocument {
  const wrong = (cause: string): Error => shapeFailure(source, 'a pnpm lockfile', cause);
  if (!isJsonObject(document)) throw wrong('it is not a YAML mapping');
  const major = Number.parseInt(specifierText(document.lockfileVersion), 10);
  if (Number.isNaN(major)) throw wrong('it has no "lockfileVersion"');
  const section = (key: string): JsonObject => {
    const value = document[key] ?? {};
    if (!isJsonObject(value)) throw wrong(`its "${key}" is not a mapping`);
    return value;
  };
  // Before version 9, a project without workspaces has its dependencies at the top.
  const importers = 'importers' in document || major >= 9 ? section('importers') : { '.': document };
  if (Object.keys(importers).length === 0) throw wrong('it has no "importers"');
  const { overrides } = document;
  return { major, importers, packages: section('packages'), snapshots: section('snapshots'), overrides };
}

function holdsToolsAlone({ importers }: PnpmDocument): boolean {
  return Object.values(importers).every((importer) => {
    const keys = isJsonObject(importer) ? Object.keys(importer) : [];
    return keys.length > 0 && keys.every((key) => TOOL_SECTIONS.includes(key));
  });
}

function addPackages(lock: LockBuilder, { major, packages, snapshots }: PnpmDocument, yaml: YamlStream): Find {
  const nodes = new Map<string, GraphNode>();
  // Any number of snapshots may share one entry, which is read once.
  const lockedByKey = new Map<string, Locked>();
  const add = (key: string, entry: unknown): GraphNode => {
    const entryKey = major > 6 && withoutPeers(key) in packages ? withoutPeers(key) : key;
    const locked = lockedByKey.get(entryKey) ?? readPnpmEntry(key, entry, major);
    lockedByKey.set(entryKey, locked);
    const resolution = isJsonObject(entry) && isJsonObject(entry.resolution) ? entry.resolution : {};
    return lock.add(locked, yaml.lineOf(entry), resolution.integrity);
  };
  // From version 9, `packages` says what a package is, and `snapshots` what it requires with each set of peers.
  const instances = major > 6 ? snapshots : packages;
  for (const [key, entry] of Object.entries(instances)) {
    nodes.set(key, add(key, major > 6 ? (packages[withoutPeers(key)] ?? entry) : entry));
  }
  if (major > 6) {
    const instantiated = new Set([...nodes.keys()].map(withoutPeers));
    for (const [key, entry] of Object.entries(packages)) if (!instantiated.has(key)) add(key, entry);
  }

  // The reference of an alias, and of most that is not from the registry, is a whole key.
  const find: Find = (name, reference) => nodes.get(keyOf(name, reference, major)) ?? nodes.get(reference);
  for (const [key, node] of nodes) {
    const instance = instances[key];
    const tables = isJsonObject(instance) ? PRODUCTION_SECTIONS.map((section) => instance[section]) : [instance];
    for (const [name, value] of tables.flatMap((table) => lock.table(key, table))) {
      const reference = specifierText(value);
      const required = find(name, reference);
      if (required) node.requires.push(required);
      else if (!reference.startsWith('link:')) lock.lacks(name);
    }
  }
  return find;
}

function addImporter(
  lock: LockBuilder,
  folder: string,
  importer: unknown,
  find: Find,
): Map<string, GraphNode | undefined> {
  const locked = new Map<string, GraphNode | undefined>();
  if (!isJsonObject(importer)) {
    lock.add(invalidEntry(folder));
    return locked;
  }
  for (const section of IMPORTER_SECTIONS) {
    for (const [name, value] of lock.table(folder, importer[section])) {
      const reference = specifierText(isJsonObject(value) ? value.version : value);
      const node = find(name, reference);
      locked.set(name, node);
      if (node) lock.roots.push({ node, dev: !PRODUCTION_SECTIONS.includes(section) });
      else if (!reference.startsWith('link:')) lock.lacksDeclared(name, reference);
      else if (leavesProject(folder, reference.slice('link:'.length))) lock.add(notFromRegistry(name, reference));
    }
  }
  return locked;
}

function leavesProject(folder: string, target: string): boolean {
  return isOutsideProject(target.startsWith('.') ? normalizePath(`${folder.slice(0, 1024)}/${target}`) : target);
}

/** pnpm fetches a commit from these hosts as an archive. */
const GIT_ARCHIVE = /^https:\/\/(?:codeload\.github\.com\/|(?:gitlab\.com|bitbucket\.org)\/.{0,512}[\da-f]{40})/;

function keyOf(name: string, reference: string, major: number): string {
  if (major > 6) return `${name}@${reference}`;
  return `/${name}${major === 6 ? '@' : '/'}${reference}`;
}

/** Drops `(peer@1.0.0)` and `(patch_hash=…)`. */
function withoutPeers(key: string): string {
  const start = key.endsWith(')') ? key.indexOf('(') : -1;
  return start === -1 ? key : key.slice(0, start);
}

function splitKey(key: string, major: number): [name: string, version: string] {
  if (major > 6) return splitDescriptor(withoutPeers(key));
  // Before the first slash stands the host of a registry other than the default one.
  const path = key.slice(key.indexOf('/') + 1);
  if (major === 6) return splitDescriptor(withoutPeers(path));
  const [, name = path, version = ''] = /^((?:@[^/]+\/)?[^/]+)\/([^_(]*)/.exec(path) ?? [];
  return [name, version];
}

function readPnpmEntry(key: string, entry: unknown, major: number): Locked {
  const [keyName, reference] = splitKey(key, major);
  if (!isJsonObject(entry)) return invalidEntry(keyName, reference);
  const name = specifierText(entry.name) || keyName;
  const resolution = isJsonObject(entry.resolution) ? entry.resolution : {};
  const tarball = specifierText(resolution.tarball);
  if (resolution.type === 'git') return notFromRegistry(name, specifierText(resolution.repo));
  if (GIT_ARCHIVE.test(tarball) || resolution.gitHosted === 'true') return notFromRegistry(name, tarball);
  if (reference.startsWith('runtime:')) return notFromRegistry(name, reference);
  if (resolution.type === 'directory') {
    return readPackageEntry(name, { version: `file:${specifierText(resolution.directory)}` });
  }
  // Some registries' tarballs are given relative to the registry, which says nothing more than the key.
  const resolved = /^(?:https?|file):/i.test(tarball) ? tarball : '';
  return readPackageEntry(name, { version: entry.version ?? reference, resolved });
}
