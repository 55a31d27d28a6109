// Remembers what the files that are no longer scanned held, because leaving a file out fixes nothing.
import { DEFINITIONS } from '../ecosystems/index.js';
import { foldersAbove } from '../model/file-patterns.js';
import type { Inventory } from '../model/inventory.js';
import { LIMITS } from '../model/limits.js';
import { folderOf, isWithin, normalizePath } from '../model/paths.js';
import { packageKey, packagesOf, versionKey, type WatchedPackage } from './watched-packages.js';

/** A new manifest that holds this share of a vanished one's versions, and few others, counts as that manifest, moved. */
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
  readonly repository?: string;
}

export interface ScannedFiles {
  readonly inventory: Inventory;
  /** Of every file that the scan was given, companions included. */
  readonly paths: readonly string[];
  /** Files and folders that exist, and that the scan was told to leave out. */
  readonly excluded: readonly string[];
  /** In this folder, a file that is neither given nor excluded no longer exists. It is empty for the root. */
  readonly scannedFolder?: string;
  /** Names the linked repository. */
  readonly repository?: string;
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
  const { inventory, scannedFolder, targetFramework, repository } = scan;
  const records = new Map(inventory.manifests.map((record) => [record.path, record]));
  const excluded = new Set(scan.excluded);
  const isExcluded = (path: string): boolean => [path, ...foldersAbove(path)].some((each) => excluded.has(each));
  // An excluded manifest may still be given as a companion, but nothing says that it was read.
  const given = new Set([...scan.paths.filter((path) => !isExcluded(path)), ...records.keys()]);
  const imported = new Set(inventory.manifests.flatMap(({ declaredIn }) => declaredIn ?? []));
  for (const path of scan.paths) if (imported.has(path)) given.add(path);
  const folders = new Set([...given].flatMap(foldersAbove));
  const mayExist = (path: string): boolean =>
    scannedFolder === undefined || !isWithin(scannedFolder, path) || isExcluded(path);
  const seen = packagesOf(inventory);
  const [then, now] = [versionsByManifest(before), versionsByManifest(seen)];
  const unread = [...then].filter(([path]) => !records.has(path) && mayExist(path)).map(([, versions]) => versions);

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
    // One manifest of several may be sent under its bare name, which is the path of another.
    const held = now.get(path);
    const isImpostor =
      held !== undefined &&
      !isAlike(namesIn(versions), namesIn(held), 0.5) &&
      unread.some((other) => isAlike(other, held, MOVED_SHARE));
    const isRead = records.has(path) && !isImpostor;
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

  // Under a target framework, a package may have gone to another one, which is not read.
  const namesSeen = new Set(seen.map(packageKey));
  const mayBeInOtherFramework = (pkg: WatchedPackage): boolean =>
    targetFramework !== undefined &&
    DEFINITIONS[pkg.ecosystem].hasTargetFrameworks === true &&
    (targetFramework !== history.targetFramework || !namesSeen.has(packageKey(pkg)));
  const isRelinked = repository !== undefined && repository !== (history.repository ?? repository);
  const outOfView = before.filter((pkg) => isRelinked || mayBeInOtherFramework(pkg));
  const kept = [...leftOut]
    .map(([version, paths]) => [version, [...paths].filter(mayExist)] as const)
    .filter(([, paths]) => paths.length > 0);
  return {
    versions: new Set([...leftOut.keys(), ...outOfView.map(versionKey)]),
    paths: [...vanished].sort(),
    history: {
      manifests: [...new Set([...records.keys(), ...[...known].filter(mayExist)])].slice(0, MAX_KNOWN_MANIFESTS),
      leftOut: Object.fromEntries(kept),
      imports: Object.fromEntries(
        inventory.manifests.flatMap(({ path, declaredIn }) => (declaredIn ? [[path, declaredIn]] : [])),
      ),
      targetFramework,
      repository: repository ?? history.repository,
    },
  };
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
  return [...newcomers].find(([, held]) => isAlike(versions, held, MOVED_SHARE))?.[0];
}

/** Whether the two sets have at least `share` of the larger one in common. */
function isAlike(one: ReadonlySet<string>, other: ReadonlySet<string>, share: number): boolean {
  let mayLack = one.size - share * Math.max(one.size, other.size);
  for (const each of one) if (mayLack < 0 || (!other.has(each) && --mayLack < 0)) return false;
  return true;
}

const namesIn = (versions: ReadonlySet<string>): Set<string> =>
  new Set([...versions].map((key) => key.slice(0, key.lastIndexOf(' '))));

/** Makes the scan's paths relative to the repository's root, so that scans of different folders stay apart. */
export function withPathPrefix(scan: ScannedFiles, prefix: string): ScannedFiles {
  if (normalizePath(prefix) === '') return scan;
  const place = (path: string): string => normalizePath(`${prefix}/${path}`);
  const { manifests, packages } = scan.inventory;
  const inventory: Inventory = {
    ...scan.inventory,
    manifests: manifests.map((each) => ({
      ...each,
      path: place(each.path),
      coveredBy: each.coveredBy && place(each.coveredBy),
      declaredIn: each.declaredIn?.map(place),
    })),
    packages: packages.map((pkg) => ({ ...pkg, sources: pkg.sources.map(({ path }) => ({ path: place(path) })) })),
  };
  return { ...scan, inventory, paths: scan.paths.map(place), excluded: scan.excluded.map(place) };
}
