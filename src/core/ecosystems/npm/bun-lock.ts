// https://bun.sh/docs/install/lockfile
import type { SourceFile } from '../../model/audit-request.js';
import { Failure } from '../../model/errors.js';
import { LIMITS } from '../../model/limits.js';
import { shapeFailure } from '../../model/file-failures.js';
import type { ManifestParser, ParseContext, ParsedManifest } from '../../model/manifest.js';
import { isJsonObject, readJsonc, type JsoncDocument, type JsonObject } from '../../model/read-json.js';
import { fileWithLines, unknownVersionNotice, type GraphNode } from '../../model/resolution-graph.js';
import { memberReader, SECTIONS, specifierText } from './declarations.js';
import { LockBuilder, overriddenNames, splitDescriptor } from './lock-builder.js';
import { invalidEntry, notFromRegistry, readPackageEntry, type Locked } from './lock-entry.js';

const KNOWN_VERSIONS = [0, 1, 2, 3];

/** A key such as `a/@scope/b` is a path of folders, as in node_modules. */
interface Folder {
  readonly parent?: Folder;
  children?: Map<string, Folder>;
  node?: GraphNode;
}

export const bunLockParser: ManifestParser = {
  files: ['bun.lock', 'bun.lockb'],
  label: 'bun.lock',
  extract,
};

function extract(source: SourceFile, { tree }: ParseContext): ParsedManifest {
  if (/\.lockb$/i.test(source.path) || source.content.startsWith('#!/usr/bin/env bun')) {
    throw new Failure(
      'invalid',
      `${source.path} is Bun's binary lockfile; run bun install --save-text-lockfile --lockfile-only and send bun.lock.`,
    );
  }
  const { value: document, lineOf } = tree.parse(source, readJsonc);
  const wrong = (cause: string): Error => shapeFailure(source, 'a Bun lockfile', cause);
  if (!isJsonObject(document)) throw wrong('it is not a JSON object');
  const { lockfileVersion, workspaces, packages = {} } = document;
  if (typeof lockfileVersion !== 'number') throw wrong('it has no "lockfileVersion"');
  if (!isJsonObject(workspaces) || !isJsonObject(workspaces[''])) throw wrong('its "workspaces" has no root');
  if (!isJsonObject(packages)) throw wrong('its "packages" is not an object');

  const lock = new LockBuilder(source.path, 'Run bun install and audit the new lockfile');
  if (!KNOWN_VERSIONS.includes(lockfileVersion)) lock.notices.push(unknownVersionNotice(source.path, lockfileVersion));
  const top = addPackages(lock, packages, lineOf);
  const overridden = overriddenNames(document.overrides);
  const readMember = memberReader(source, tree);
  for (const [path, workspace] of Object.entries(workspaces)) {
    if (!isJsonObject(workspace)) {
      lock.add(invalidEntry(path));
      continue;
    }
    const folder = (path !== '' && top.children?.get(specifierText(workspace.name))) || top;
    const locked = new Map<string, GraphNode | undefined>();
    for (const { name, range, section, node } of requirements(lock, path, workspace, folder)) {
      locked.set(name, node);
      // A peer that is a development dependency too is installed as that.
      const isDev = isJsonObject(workspace.devDependencies) && Object.hasOwn(workspace.devDependencies, name);
      if (node)
        lock.roots.push({ node, dev: isDev && (section === 'devDependencies' || section === 'peerDependencies') });
      else if (section === 'dependencies' || section === 'devDependencies') lock.lacksDeclared(name, range);
    }
    const manifest = readMember(path);
    if (manifest) lock.compare(manifest, locked, overridden);
  }
  return lock.finish(fileWithLines(source.path));
}

function addPackages(lock: LockBuilder, packages: JsonObject, lineOf: JsoncDocument['lineOf']): Folder {
  const top: Folder = {};
  const added = Object.entries(packages).map(([key, value]) => {
    const tuple: readonly unknown[] = Array.isArray(value) ? value : [];
    const folder = folderAt(top, key);
    const node = lock.add(readTuple(key, tuple), lineOf(value), tuple.at(-1));
    folder.node = node;
    return { key, folder, node, info: tuple.find(isJsonObject) ?? {} };
  });
  for (const { key, folder, node, info } of added) {
    const optionalPeers = new Set<unknown>(Array.isArray(info.optionalPeers) ? info.optionalPeers : []);
    for (const { name, section, node: required } of requirements(lock, key, info, folder)) {
      if (section === 'devDependencies' || (section === 'peerDependencies' && optionalPeers.has(name))) continue;
      if (required) node.requires.push(required);
      else if (section === 'dependencies') lock.lacks(name);
    }
  }
  return top;
}

function folderAt(top: Folder, key: string): Folder {
  let folder = top;
  for (const name of key.match(/(?:@[^/]*\/)?[^/]+/g)?.slice(0, LIMITS.nesting) ?? []) {
    folder.children ??= new Map<string, Folder>();
    const child = folder.children.get(name) ?? { parent: folder };
    folder.children.set(name, child);
    folder = child;
  }
  return folder;
}

interface Requirement {
  readonly name: string;
  readonly range: string;
  readonly section: string;
  readonly node: GraphNode | undefined;
}

function requirements(lock: LockBuilder, owner: string, info: JsonObject, from: Folder): Requirement[] {
  return SECTIONS.flatMap((section) =>
    lock.table(owner, info[section]).map(([name, range]) => {
      let node: GraphNode | undefined;
      for (let at: Folder | undefined = from; at && !node; at = at.parent) node = at.children?.get(name)?.node;
      return { name, range: specifierText(range), section, node };
    }),
  );
}

/** The first element names the real package, whatever the key. A second string is where it is downloaded from. */
function readTuple(key: string, [descriptor, address]: readonly unknown[]): Locked {
  if (typeof descriptor !== 'string') return invalidEntry(key);
  const [name, version] = splitDescriptor(descriptor);
  if (version.startsWith('root:') || version.startsWith('workspace:')) return { kind: 'own' };
  // Bun's `link:` names a package that was registered anywhere on the machine.
  if (version.startsWith('link:')) return notFromRegistry(name, version);
  const resolved = typeof address === 'string' && /^https?:.*\.tgz/.test(address) ? address : '';
  return readPackageEntry(name, { version, resolved });
}
