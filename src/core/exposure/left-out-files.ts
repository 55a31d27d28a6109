// Remembers what the files that are no longer scanned held, because leaving a file out fixes nothing.
import type { Inventory } from '../audit/inventory.js';
import { LIMITS } from '../limits.js';
import { folderOf } from '../manifests/paths.js';
import { packagesOf, versionKey, type WatchedPackage } from './watched-packages.js';

/** A new manifest that holds this share of a vanished one's versions, and few others, is taken for it. */
const MOVED_SHARE = 0.9;
const MAX_KNOWN_MANIFESTS = 2 * LIMITS.files;

/** What a project keeps from one scan to the next. It is stored as JSON. */
export interface FileHistory {
  /** The manifests that have been scanned and have not moved, the most recent first. */
  readonly manifests?: readonly string[];
  /** For each version, by `versionKey`, the files that held it when last read and have been left out since. */
  readonly leftOut?: Readonly<Record<string, readonly string[]>>;
  /** For each manifest, the other files that declared its packages, such as Directory.Build.props. */
  readonly imports?: Readonly<Record<string, readonly string[]>>;
  readonly targetFramework?: string;
}

export interface ScannedFiles {
  readonly inventory: Inventory;
  /** Of every file that the scan was given, companions included. */
  readonly paths: readonly string[];
  /** Files and folders that exist, and that the scan was told to leave out. */
  readonly excluded: readonly string[];
  /** True for a repository, where a file that is neither given nor excluded no longer exists. */
  readonly isWholeTree: boolean;
  readonly targetFramework?: string;
}

export interface LeftOutFiles {
  /** The versions, by `versionKey`, whose disappearance would be no fix. */
  readonly versions: ReadonlySet<string>;
  /** The files that the previous scan read and this one did not. */
  readonly paths: readonly string[];
  readonly history: FileHistory;
}

export function leftOutFiles(
  before: readonly WatchedPackage[],
  history: FileHistory,
  scan: ScannedFiles,
): LeftOutFiles {
  const { inventory, targetFramework } = scan;
  const records = new Map(inventory.manifests.map((record) => [record.path, record]));
  const given = new Set([...scan.paths, ...records.keys()]);
  const folders = new Set([...given].flatMap(foldersAbove));
  const [then, now] = [versionsByManifest(before), versionsByManifest(packagesOf(inventory))];
  const excluded = new Set(scan.excluded);
  const isExcluded = (path: string): boolean => [path, ...foldersAbove(path)].some((each) => excluded.has(each));
  const mayExist = (path: string): boolean => !scan.isWholeTree || isExcluded(path);

  const leftOut = new Map<string, Set<string>>();
  const remember = (version: string, path: string): void =>
    void leftOut.set(version, (leftOut.get(version) ?? new Set<string>()).add(path));
  const isReadAgain = (path: string, version: string): boolean =>
    now.get(path)?.has(version) === true || (records.get(path)?.complete ?? given.has(path));
  for (const [version, paths] of Object.entries(history.leftOut ?? {})) {
    for (const path of paths) if (!isReadAgain(path, version)) remember(version, path);
  }

  const vanished = new Set<string>();
  const imports = new Map(Object.entries(history.imports ?? {}));
  const known = new Set([...(history.manifests ?? []), ...then.keys()]);
  const newcomers = new Map([...now].filter(([path]) => !known.has(path)));
  for (const [path, versions] of then) {
    // A skipped folder stands for the manifests in it until they can be read.
    if (folders.has(path)) continue;
    const isRead = records.has(path);
    const readAs = isRead ? path : isExcluded(path) ? undefined : successorOf(path, versions, newcomers, inventory);
    if (!isRead && readAs !== undefined) {
      newcomers.delete(readAs);
      known.delete(path);
    }
    const missing = isRead ? (imports.get(path) ?? []).filter((each) => !given.has(each)) : [path];
    const gone = [...versions].filter((version) => readAs === undefined || !now.get(readAs)?.has(version));
    for (const file of gone.length > 0 ? missing : []) {
      vanished.add(file);
      for (const version of gone) remember(version, file);
    }
  }

  const isNarrowed = targetFramework !== undefined && targetFramework !== history.targetFramework;
  const ofOtherFrameworks = isNarrowed ? before.filter(({ ecosystem }) => ecosystem === 'nuget') : [];
  const kept = [...leftOut]
    .map(([version, paths]) => [version, [...paths].filter(mayExist)] as const)
    .filter(([, paths]) => paths.length > 0);
  return {
    versions: new Set([...leftOut.keys(), ...ofOtherFrameworks.map(versionKey)]),
    paths: [...vanished].sort(),
    history: {
      manifests: [...new Set([...records.keys(), ...[...known].filter(mayExist)])].slice(0, MAX_KNOWN_MANIFESTS),
      leftOut: Object.fromEntries(kept),
      imports: Object.fromEntries(
        inventory.manifests.flatMap(({ path, declaredIn }) => (declaredIn ? [[path, declaredIn]] : [])),
      ),
      targetFramework,
    },
  };
}

function foldersAbove(path: string): string[] {
  const folders: string[] = [];
  for (let folder = folderOf(path); folder !== ''; folder = folderOf(folder)) folders.push(folder);
  return folders;
}

function versionsByManifest(packages: readonly WatchedPackage[]): Map<string, Set<string>> {
  const versions = new Map<string, Set<string>>();
  for (const pkg of packages) {
    for (const path of pkg.manifests)
      versions.set(path, (versions.get(path) ?? new Set<string>()).add(versionKey(pkg)));
  }
  return versions;
}

/** The new manifest that a vanished one was moved to, or the other package manager's lockfile that replaced it. */
function successorOf(
  path: string,
  versions: ReadonlySet<string>,
  newcomers: ReadonlyMap<string, ReadonlySet<string>>,
  { manifests }: Inventory,
): string | undefined {
  const replacement = manifests.find(
    ({ path: covered, coveredBy }) => coveredBy && newcomers.has(coveredBy) && folderOf(covered) === folderOf(path),
  );
  if (replacement) return replacement.coveredBy;
  for (const [other, held] of newcomers) {
    const needed = MOVED_SHARE * Math.max(versions.size, held.size);
    let mayLack = versions.size - needed;
    if (held.size >= needed && [...versions].every((version) => held.has(version) || --mayLack >= 0) && mayLack >= 0) {
      return other;
    }
  }
  return undefined;
}
