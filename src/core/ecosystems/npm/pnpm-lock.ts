// The layouts of versions 5, 6 and 9: https://github.com/pnpm/spec/tree/master/lockfile
import type { SourceFile } from '../../model/audit-request.js';
import { shapeFailure } from '../../model/file-failures.js';
import { normalizePath } from '../../model/file-tree.js';
import type { ManifestParser, ParseContext, ParsedManifest } from '../../model/manifest.js';
import { isJsonObject, type JsonObject } from '../../model/read-json.js';
import { readYaml, type YamlStream } from '../../model/read-yaml.js';
import { fileWithLines, unknownVersionNotice, type GraphNode } from '../../model/resolution-graph.js';
import { readPackageJson, specifierText } from './declarations.js';
import { invalidEntry, LockBuilder, notFromRegistry, overriddenNames } from './lock-builder.js';
import { keyOf, readPnpmEntry, withoutPeers } from './pnpm-entry.js';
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
  const yaml = readYaml(source);
  const lock = new LockBuilder(source.path, 'Run pnpm install and audit the new lockfile');
  const documents = yaml.documents.filter((each) => each !== '').map((each) => readDocument(source, each));
  if (documents.every(holdsToolsAlone)) throw shapeFailure(source, 'a pnpm lockfile', 'it describes no project');
  const unknown = documents.find(({ major }) => !KNOWN_VERSIONS.includes(major));
  if (unknown) lock.notices.push(unknownVersionNotice(source.path, unknown.major));

  const compared = new Set<string>();
  for (const document of documents) {
    const find = addPackages(lock, document, yaml);
    const overridden = overriddenNames(document.overrides);
    const isProject = !holdsToolsAlone(document);
    for (const [folder, importer] of Object.entries(document.importers)) {
      const locked = addImporter(lock, folder, importer, find);
      const companion = isProject ? tree.beside(source, `${folder}/package.json`) : undefined;
      if (!companion || compared.has(companion.path)) continue;
      compared.add(companion.path);
      lock.compare(readPackageJson(companion), locked, overridden);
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
  const add = (key: string, entry: unknown): GraphNode => {
    const resolution = isJsonObject(entry) && isJsonObject(entry.resolution) ? entry.resolution : {};
    return lock.add(readPnpmEntry(key, entry, major), yaml.lineOf(entry), resolution.integrity);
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
