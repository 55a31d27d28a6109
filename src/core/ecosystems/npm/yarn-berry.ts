// The YAML lockfile of Yarn 2 and later. Its checksums are of Yarn's own zip files, so it gives no `integrity`.
import { unescape } from 'node:querystring';
import type { SourceFile } from '../../model/audit-request.js';
import { shapeFailure } from '../../model/file-failures.js';
import { normalizePath, type FileTree } from '../../model/file-tree.js';
import type { ParsedManifest } from '../../model/manifest.js';
import { isJsonObject, type JsonObject } from '../../model/read-json.js';
import { readYaml, type YamlStream } from '../../model/read-yaml.js';
import { fileWithLines, unknownVersionNotice, type GraphNode } from '../../model/resolution-graph.js';
import { declarationsOf, memberReader, specifierText } from './declarations.js';
import { allows, LockBuilder, overriddenNames, splitDescriptor } from './lock-builder.js';
import { invalidEntry, notFromRegistry, readPackageEntry, type Locked } from './lock-entry.js';
import { specifierKind } from './specifier.js';

const NEWEST_VERSION = 10;
/** This cap keeps the work linear when a file has very many entries of one name. */
const MAX_CANDIDATES = 16;
const REMEDY = 'Run yarn install and audit the new lockfile; if "resolutions" replaces them, send package.json too';

interface BerryEntry {
  readonly node: GraphNode;
  readonly descriptors: readonly (readonly [name: string, range: string])[];
  readonly requires: readonly (readonly [name: string, range: string])[];
  /** The folder of a workspace. */
  readonly folder?: string;
}

export function readBerryLock(source: SourceFile, tree: FileTree): ParsedManifest {
  const lock = new LockBuilder(source.path, REMEDY);
  const entries = addEntries(lock, source, tree.parse(source, readYaml));
  const readMember = memberReader(source, tree);
  const root = readMember('.');
  const overridden = overriddenNames(root?.resolutions);
  const resolve = resolverOf(entries, root && overridden);

  for (const { node, requires, folder } of entries) {
    const manifest = folder === undefined ? undefined : folder === '.' ? root : readMember(folder);
    const devByName = devFlagsOf(manifest ?? {});
    const locked = new Map<string, GraphNode | undefined>();
    for (const [name, range] of requires) {
      const targets = resolve(name, range);
      locked.set(name, targets[0]);
      if (targets.length === 0 && folder === undefined) lock.lacks(name);
      else if (targets.length === 0) lock.lacksDeclared(name, range);
      for (const target of targets) {
        if (folder === undefined) node.requires.push(target);
        else lock.roots.push({ node: target, dev: devByName.get(name) ?? null });
      }
    }
    if (manifest) lock.compare(manifest, locked, overridden);
  }
  return lock.finish(fileWithLines(source.path));
}

function addEntries(lock: LockBuilder, source: SourceFile, { documents, lineOf }: YamlStream): BerryEntry[] {
  const wrong = (cause: string): Error => shapeFailure(source, 'a Yarn lockfile', cause);
  const [document, ...more] = documents.filter((each) => each !== '');
  if (!isJsonObject(document) || more.length > 0) throw wrong('it is not one YAML mapping');
  const version = isJsonObject(document.__metadata) ? specifierText(document.__metadata.version) : '';
  if (version === '') throw wrong('its "__metadata" has no version');
  if (!(Number(version) <= NEWEST_VERSION)) lock.notices.push(unknownVersionNotice(source.path, version));

  const entries: BerryEntry[] = [];
  const byResolution = new Map<string, GraphNode>();
  const folders = new Set<string>();
  for (const [key, value] of Object.entries(document)) {
    if (key === '__metadata') continue;
    const descriptors = key.split(',').map((each) => splitDescriptor(each.trim()));
    if (!isJsonObject(value) || typeof value.resolution !== 'string') {
      entries.push({ node: lock.add(invalidEntry(...splitDescriptor(key))), descriptors, requires: [] });
      continue;
    }
    // A patched package and its original are two entries for one install.
    const resolution = unpatched(value.resolution);
    const node = byResolution.get(resolution) ?? lock.add(readBerryEntry(resolution, value.version), lineOf(value));
    byResolution.set(resolution, node);
    const folder = /^workspace:(.*)/.exec(splitDescriptor(resolution)[1])?.[1];
    if (folder !== undefined && folders.has(folder)) throw wrong('two of its workspaces have one folder');
    if (folder !== undefined) folders.add(folder);
    const requires = lock.table(key, value.dependencies).map(([name, range]) => [name, specifierText(range)] as const);
    entries.push({ node, descriptors, requires, folder });
  }
  // Yarn always writes the root, so a file without it was cut short.
  if (!folders.has('.')) {
    lock.lacks('the root workspace');
    lock.rootsPartial = true;
  }
  return entries;
}

/** The lockfile merges a workspace's sections, so only its package.json tells them apart. */
function devFlagsOf(manifest: JsonObject): Map<string, boolean> {
  const flags = new Map<string, boolean>();
  for (const { name, section } of declarationsOf(manifest)) {
    if (!flags.has(name)) flags.set(name, section === 'devDependencies');
  }
  return flags;
}

/**
 * Under `resolutions` and catalogs, an entry is filed under the range that replaced the one its dependents show.
 * Such a dependent gets the entries of that name that nobody asks for, or else those that could stand in.
 * `overridden` is undefined without a package.json, when any name may have been replaced.
 */
function resolverOf(
  entries: readonly BerryEntry[],
  overridden: ReadonlySet<string> | undefined,
): (name: string, range: string) => readonly GraphNode[] {
  const keyOf = (name: string, range: string): string => `${name}@${plainRange(range)}`;
  const required = new Set(entries.flatMap(({ requires }) => requires.map((each) => keyOf(...each))));
  const exact = new Map<string, GraphNode[]>();
  const byName = new Map<string, GraphNode[]>();
  const unrequired = new Map<string, GraphNode[]>();
  const file = (index: Map<string, GraphNode[]>, key: string, node: GraphNode): void => {
    const nodes = index.get(key) ?? [];
    if (nodes.length < MAX_CANDIDATES && !nodes.includes(node)) index.set(key, [...nodes, node]);
  };
  for (const { node, descriptors } of entries) {
    for (const [name, range] of descriptors) {
      file(exact, keyOf(name, range), node);
      file(byName, name, node);
      if (!required.has(keyOf(name, range)) && !range.includes('builtin<')) file(unrequired, name, node);
    }
  }
  return (name, range) => {
    const found = exact.get(keyOf(name, range));
    if (found) return found;
    const isReplaced = range.startsWith('catalog:') || overridden?.has(name);
    if (isReplaced === false) return [];
    const named = byName.get(name) ?? [];
    return unrequired.get(name) ?? named.filter(({ locked }) => isReplaced ?? allows(name, plainRange(range), locked));
  };
}

/** A user's patch may lie under one of Yarn's own. */
const MAX_PATCHES = 4;

const before = (text: string, mark: string): string => text.split(mark, 1)[0] ?? '';

/** A range without the parameters after `::`, and without the `npm:` that only newer lockfiles write everywhere. */
function plainRange(range: string): string {
  return before(range, '::').replace(/^npm:(?![^@]*@)/, '');
}

/** `a@patch:a@npm%3A1.0.0#fix.patch` is `a@npm:1.0.0`. */
function unpatched(resolution: string): string {
  let inner = resolution;
  for (let depth = 0; depth < MAX_PATCHES; depth += 1) {
    const [, reference] = splitDescriptor(inner);
    if (!reference.startsWith('patch:')) break;
    inner = unescape(before(reference.slice('patch:'.length), '#'));
  }
  return inner;
}

/** Tells what a resolution installs: https://yarnpkg.com/protocols */
function readBerryEntry(resolution: string, version: unknown): Locked {
  const [name, reference] = splitDescriptor(resolution);
  const address = before(reference, '::');
  const parameters = new URLSearchParams(reference.slice(address.length + '::'.length));
  if (address.startsWith('npm:')) {
    return readPackageEntry(name, { version: address.slice('npm:'.length), resolved: parameters.get('__archiveUrl') });
  }
  if (address.startsWith('exec:') || address.includes('#commit=')) return notFromRegistry(name, address);

  const [, protocol, path] = /^(file|link|portal):(\.[^#]*)/.exec(address) ?? [];
  // A relative path starts at the workspace that asks for it.
  const base = /@workspace:(.*)/.exec(parameters.get('locator') ?? '')?.[1] ?? '.';
  const resolved = protocol
    ? `${protocol}:${normalizePath(`${base}/${path}`)}`
    : address.replace(/^(file:[^#]*)#.*/, '$1');
  if (specifierKind(resolved) === 'registry') return invalidEntry(name, address);
  return readPackageEntry(name, { version, resolved });
}
