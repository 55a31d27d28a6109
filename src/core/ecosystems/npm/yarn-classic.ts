// Yarn 1's lockfile holds neither the project nor its workspaces, so their package.json files give the roots.
import type { SourceFile } from '../../model/audit-request.js';
import { shapeFailure } from '../../model/file-failures.js';
import type { FileTree } from '../../model/file-tree.js';
import type { ParsedManifest } from '../../model/manifest.js';
import type { JsonObject } from '../../model/read-json.js';
import { fileWithLines, unknownVersionNotice, type GraphNode } from '../../model/resolution-graph.js';
import { declarationsOf, readPackageJson, specifierText } from './declarations.js';
import { invalidEntry, LockBuilder, notFromRegistry, overriddenNames, splitDescriptor } from './lock-builder.js';
import { readPackageEntry, type Locked } from './lock-entry.js';
import { followAlias, specifierKind } from './specifier.js';
import { readClassicEntries, type ClassicEntry } from './yarn-classic-syntax.js';
import { workspacesOf } from './yarn-workspaces.js';

const REMEDY =
  'Run yarn install and audit the new lockfile; if these are workspaces, send their package.json files too';

export function readClassicLock(source: SourceFile, tree: FileTree): ParsedManifest {
  const entries = readClassicEntries(source);
  const version = /^# yarn lockfile v(\d+)/m.exec(source.content)?.[1];
  if (version === undefined && !entries.some(({ fields }) => fields.has('version'))) {
    throw shapeFailure(source, 'a Yarn lockfile', 'it has no header and no locked entries');
  }
  const lock = new LockBuilder(source.path, REMEDY);
  if (version !== undefined && version !== '1') lock.notices.push(unknownVersionNotice(source.path, version));

  const companion = tree.beside(source, 'package.json');
  const root = companion && readPackageJson(companion);
  const { members, seen } = root ? workspacesOf(root, source, tree) : { members: [], seen: false };
  const ownNames = new Set(members.map(({ name }) => name));

  const byPattern = new Map<string, GraphNode>();
  const added = entries.map((entry) => {
    const node = lock.add(readEntry(entry), entry.line, integrityOf(entry));
    if (entry.broken) lock.add(invalidEntry(splitDescriptor(entry.patterns[0] ?? '')[0], `line ${entry.line}`));
    for (const pattern of entry.patterns) byPattern.set(splitDescriptor(pattern).join('@'), node);
    return { entry, node };
  });
  const required = new Set<GraphNode>();
  for (const { entry, node } of added) {
    for (const { name, range, optional } of entry.requires) {
      const target = byPattern.get(`${name}@${range}`);
      if (target) node.requires.push(target);
      else if (!optional && !ownNames.has(name) && !isFolder(range)) lock.lacks(name);
      if (target && target !== node) required.add(target);
    }
  }

  for (const manifest of root ? [root, ...members] : []) addRoots(lock, manifest, byPattern, ownNames);
  for (const { node } of lock.roots) required.add(node);
  const overridden = overriddenNames(root?.resolutions);
  const unclaimed = added.filter(
    ({ entry, node }) => !required.has(node) && !overridden.has(splitDescriptor(entry.patterns[0] ?? '')[0]),
  );
  // With workspaces, what nothing asks for belongs to one whose package.json was not sent.
  lock.rootsPartial = !seen || (members.length > 0 && unclaimed.length > 0);
  if (lock.rootsPartial) for (const { node } of unclaimed) lock.roots.push({ node, dev: null });
  return lock.finish(fileWithLines(source.path));
}

/** Yarn rewrites the paths of folders, so their patterns need not be spelled as they were asked for. */
function isFolder(range: string): boolean {
  return specifierKind(range).endsWith('-folder');
}

function addRoots(
  lock: LockBuilder,
  manifest: JsonObject,
  byPattern: ReadonlyMap<string, GraphNode>,
  ownNames: ReadonlySet<unknown>,
): void {
  const declarations = declarationsOf(manifest).filter(({ section }) => section !== 'peerDependencies');
  const lockedNames = new Set<string>();
  for (const { name, specifier, section } of declarations) {
    const node = byPattern.get(`${name}@${specifierText(specifier)}`);
    if (!node) continue;
    lock.roots.push({ node, dev: section === 'devDependencies' });
    lockedNames.add(name);
  }
  for (const { name, specifier } of declarations) {
    const range = specifierText(specifier);
    if (!lockedNames.has(name) && !ownNames.has(name) && !isFolder(range)) lock.lacksDeclared(name, range);
  }
}

function readEntry({ patterns, fields }: ClassicEntry): Locked {
  const descriptors = patterns.map(splitDescriptor);
  // Under `resolutions`, plain ranges share an entry with the alias or address that replaced them.
  const telling = descriptors.find(([, range]) => range.startsWith('npm:') || specifierKind(range) !== 'registry');
  const { name, specifier } = followAlias(...(telling ?? descriptors[0] ?? ['', '']));
  const kind = specifierKind(specifier);
  if (kind === 'git') return notFromRegistry(name, specifier);
  const address = fields.get('resolved') ?? (kind === 'registry' ? '' : specifier);
  if (address.startsWith('https://codeload.github.com/')) return notFromRegistry(name, address);
  return readPackageEntry(name, { version: fields.get('version'), resolved: address.replace(/#[\da-f]{40}$/, '') });
}

/** Before Yarn 1.10, the only hash is the SHA-1 after the address. */
function integrityOf({ fields }: ClassicEntry): string | undefined {
  const sha1 = /\.tgz#([\da-f]{40})$/.exec(fields.get('resolved') ?? '')?.[1];
  return fields.get('integrity') ?? (sha1 && `sha1-${Buffer.from(sha1, 'hex').toString('base64')}`);
}
