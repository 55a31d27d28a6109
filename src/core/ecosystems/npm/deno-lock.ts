// https://docs.deno.com/runtime/fundamentals/modules/#integrity-checking-and-lock-files
import type { SourceFile } from '../../model/audit-request.js';
import { checkPackageCount } from '../../model/file-failures.js';
import { findKeyLines } from '../../model/json-scan.js';
import type { ManifestParser, ParseContext, ParsedManifest } from '../../model/manifest.js';
import { isJsonObject, type JsonObject } from '../../model/read-json.js';
import { fileWithLines, flattenGraph, unknownVersionNotice, type GraphNode } from '../../model/resolution-graph.js';
import { moduleAt } from './cdn-url.js';
import { npmRequestOf } from './deno-json.js';
import { readDenoLock, type DenoLock } from './deno-lock-layout.js';
import { declaredAddresses, declaredRequests, stringsIn, unrecordedOverrides } from './deno-workspace.js';
import { LockBuilder } from './lock-builder.js';
import { askedByRange, invalidEntry, notFromRegistry, readPackageEntry } from './lock-entry.js';
import { LockedProject } from './locked-project.js';
import { allows, splitDescriptor } from './specifier.js';

const KNOWN_VERSIONS = ['2', '3', '4', '5'];
/** Real workspaces ask for one package in a handful of ways; the cap keeps the work linear. */
const MAX_SPECIFIERS_OF_NAME = 32;

type Lines = readonly (number | undefined)[];

export const denoLockParser: ManifestParser = {
  files: ['deno.lock'],
  extract,
};

function extract(source: SourceFile, { tree }: ParseContext): ParsedManifest {
  const deno = tree.parse(source, readDenoLock);
  const lock = new LockBuilder(new LockedProject(source, tree, 'deno'));
  if (!KNOWN_VERSIONS.includes(deno.version)) lock.notices.push(unknownVersionNotice(source.path, deno.version));
  const imported = importedPackages(
    lock,
    deno,
    addNpmPackages(lock, deno.npm, linesOfKeys(source, deno.npmPath, deno.npm)),
  );
  const byName = new Map<string, Set<GraphNode>>();
  for (const [specifier, node] of imported) {
    const name = npmRequestOf(specifier)?.name ?? '';
    const nodes = byName.get(name) ?? new Set<GraphNode>();
    if (nodes.size < MAX_SPECIFIERS_OF_NAME) byName.set(name, nodes.add(node));
  }

  const accounted = addJsrPackages(lock, deno.jsr, imported, byName);
  for (const { name, range, dev, isOptional, isOwn, isOverridden } of declaredRequests(source, deno, tree)) {
    const candidates = [...(byName.get(name) ?? [])];
    const exact = imported.get(`npm:${name}@${range}`);
    const node = exact ?? candidates.find(({ locked }) => isOverridden || allows(name, range, locked));
    if (node) {
      lock.roots.push({ node, dev });
      accounted.add(node);
    } else if (candidates.length > 0 || !(isOptional || isOwn)) lock.comparison.lacksDeclared(name, range, dev);
    else if (!isOwn) lock.comparison.leavesOut('optional', name, range);
  }
  lock.comparison.checkNewOverrides(unrecordedOverrides(source, deno, tree), lock.nodes);
  // Source code may import a package that no file declares.
  for (const node of imported.values()) if (!accounted.has(node)) lock.roots.push({ node, dev: null });

  const locked = lock.finish();
  const remote = remoteModules(source, deno.remote, declaredAddresses(source, deno, tree));
  return {
    ...locked,
    dependencies: [...locked.dependencies, ...remote.dependencies],
    edges: [...(locked.edges ?? []), ...(remote.edges ?? [])],
    unresolved: [...locked.unresolved, ...remote.unresolved],
  };
}

function linesOfKeys({ content }: SourceFile, tablePath: readonly string[], table: JsonObject): Lines {
  return findKeyLines(
    content,
    Object.keys(table).map((key) => [...tablePath, key]),
  );
}

/** Returns the packages by their keys, and by their names alone, which serve as keys where there is one version. */
function addNpmPackages(lock: LockBuilder, table: JsonObject, lines: Lines): Map<string, GraphNode> {
  const byKey = new Map<string, GraphNode>();
  const added = Object.entries(table).map(([key, value], index) => {
    const [name, rest] = splitDescriptor(key);
    const entry = isJsonObject(value) ? value : {};
    const fields = { version: rest.split('_', 1)[0], resolved: entry.tarball };
    const locked = isJsonObject(value) ? askedByRange(readPackageEntry(name, fields)) : invalidEntry(key);
    const node = lock.add(locked, lines[index], entry.integrity);
    byKey.set(key, node).set(name, node);
    return { node, entry };
  });
  for (const { node, entry } of added) {
    for (const section of ['dependencies', 'optionalDependencies', 'optionalPeers']) {
      for (const written of stringsIn(entry[section])) {
        const [name, rest] = splitDescriptor(written);
        const required = byKey.get(rest.startsWith('npm:') ? rest.slice('npm:'.length) : written);
        if (required) node.requires.push(required);
        else if (section === 'dependencies') lock.comparison.lacks(name);
      }
    }
  }
  return byKey;
}

function importedPackages(lock: LockBuilder, deno: DenoLock, byKey: Map<string, GraphNode>): Map<string, GraphNode> {
  const imported = new Map<string, GraphNode>();
  for (const [specifier, key] of deno.specifiers) {
    const node = byKey.get(key);
    if (node) imported.set(specifier, node);
    else lock.comparison.lacksDeclared(...splitDescriptor(key));
  }
  return imported;
}

/** No advisory describes JSR's packages, but those that they take from npm are checked. Returns the latter. */
function addJsrPackages(
  lock: LockBuilder,
  table: JsonObject,
  imported: ReadonlyMap<string, GraphNode>,
  byName: ReadonlyMap<string, ReadonlySet<GraphNode>>,
): Set<GraphNode> {
  const required = new Set<GraphNode>();
  for (const [key, entry] of Object.entries(table)) {
    const [name, version] = splitDescriptor(key);
    const node = lock.add(notFromRegistry(`jsr:${name}`, version));
    lock.roots.push({ node, dev: null });
    for (const specifier of stringsIn(isJsonObject(entry) ? entry.dependencies : [])) {
      const [onlyVersion] = byName.get(npmRequestOf(specifier)?.name ?? '') ?? [];
      const found = imported.get(specifier) ?? onlyVersion;
      if (!found) continue;
      node.requires.push(found);
      required.add(found);
    }
  }
  return required;
}

/** The file lists each module that was fetched by its address, and does not tell what imported it. */
function remoteModules(
  source: SourceFile,
  table: JsonObject,
  declared: readonly string[],
): Omit<ParsedManifest, 'notices'> {
  const modules = new Map<string, GraphNode>();
  const pinned = new Set<string>();
  const lines = linesOfKeys(source, ['remote'], table);
  const exact = declared.filter((url) => moduleAt(url).kind === 'package');
  [...Object.keys(table), ...exact].forEach((url, index) => {
    const locked = moduleAt(url);
    if (locked.kind === 'package') pinned.add(locked.name);
    const key = JSON.stringify(locked);
    if (!modules.has(key)) modules.set(key, { locked, place: lines[index] ?? 0, requires: [] });
  });
  checkPackageCount(modules.size, source.path);
  // An address with a range only forwards to the one with the exact version.
  const nodes = [...modules.values()].filter(({ locked }) => locked.kind !== 'unresolved' || !pinned.has(locked.id));
  return flattenGraph('npm', fileWithLines(source.path), { nodes, roots: [], rootsPartial: true });
}
