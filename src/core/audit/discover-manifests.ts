// Which files of a tree to audit. Paths may have either slash and any letter case.
import { folderOf, normalizePath, type FileTree } from '../model/file-tree.js';
import { workspaceTest } from '../ecosystems/npm/workspace-members.js';
import {
  ASSETS,
  CENTRAL_VERSIONS,
  COMPANION,
  foldersOf,
  nameOf,
  NPM_LOCKFILES,
  NUGET_LOCKFILE,
  PROJECT,
} from './file-roles.js';

export { isFolderWorthReading, isPackagesConfig, roleOfPath } from './file-roles.js';

/** Lockfiles that their package manager ignores when the other lies beside them. */
const SUPERSEDED_BY = new Map([
  ['package-lock.json', 'npm-shrinkwrap.json'],
  ['bun.lockb', 'bun.lock'],
]);

export interface Selection {
  /** By path. A file of unknown kind is among them, so that it is recognised by its content or reported. */
  readonly audited: readonly string[];
  /** Each manifest that an audited one stands for, with the path of that one. */
  readonly coveredBy: ReadonlyMap<string, string>;
  /** Installed packages' own manifests, which say nothing of what the project installs. */
  readonly installed: readonly string[];
}

/** Chooses among a tree's manifests, as if those in `unreadable` were not there. All files remain companions. */
export function selectManifests(tree: FileTree, unreadable: ReadonlySet<string> = new Set()): Selection {
  const isInstalled = (path: string): boolean => foldersOf(path).includes('node_modules');
  const paths = tree.manifestPaths
    .filter((path) => !unreadable.has(path) && !isInstalled(path) && !isLockOptIn(path, tree))
    .sort();
  const listing = new Listing(paths);
  const findNpmCover = npmCovers(listing, tree);
  const projectFolders = paths.filter((path) => PROJECT.test(nameOf(path))).map((path) => folderOf(path).toLowerCase());
  const aboveProjects = new Set(projectFolders.flatMap(foldersUpFrom));

  const audited: string[] = [];
  const coveredBy = new Map<string, string>();
  for (const path of paths) {
    const name = nameOf(path);
    if (name === CENTRAL_VERSIONS ? aboveProjects.has(folderOf(path).toLowerCase()) : COMPANION.test(name)) continue;
    const cover = PROJECT.test(name) ? projectCover(path, listing) : findNpmCover(path);
    if (cover === undefined) audited.push(path);
    else coveredBy.set(path, cover);
  }
  return { audited, coveredBy, installed: tree.manifestPaths.filter(isInstalled) };
}

/** Folders keep their letter case: on Linux, `App` and `app` are two projects. */
class Listing {
  private readonly byFolder = new Map<string, string[]>();

  constructor(paths: readonly string[]) {
    for (const path of paths) {
      const siblings = this.byFolder.get(folderOf(path));
      if (siblings) siblings.push(path);
      else this.byFolder.set(folderOf(path), [path]);
    }
  }

  in(folder: string): readonly string[] {
    return this.byFolder.get(folder) ?? [];
  }

  named(folder: string, name: string): string | undefined {
    return this.in(folder).find((path) => nameOf(path) === name);
  }
}

/** The folder itself, then each one above, and last the root. */
function foldersUpFrom(folder: string): string[] {
  const folders = [folder];
  for (let at = folder; at !== '';) folders.push((at = folderOf(at)));
  return folders;
}

/** Lockfiles of different package managers never cover one another, since any of them may be the one in use. */
function npmCovers(listing: Listing, tree: FileTree): (path: string) => string | undefined {
  const tests = new Map<string, (folder: string) => boolean>();
  const hasMember = (lockfile: string, folder: string): boolean => {
    const test = tests.get(lockfile) ?? workspaceTest(lockfile, tree);
    tests.set(lockfile, test);
    return test(folder);
  };
  const successorOf = (path: string): string | undefined => {
    const name = SUPERSEDED_BY.get(nameOf(path));
    return name && listing.named(folderOf(path), name);
  };

  return (path) => {
    if (nameOf(path) !== 'package.json') return successorOf(path);
    const own = folderOf(path);
    for (const folder of foldersUpFrom(own)) {
      for (const lockfile of listing.in(folder)) {
        if (!NPM_LOCKFILES.includes(nameOf(lockfile)) || successorOf(lockfile)) continue;
        if (folder === own || hasMember(lockfile, folder === '' ? own : own.slice(folder.length + 1))) return lockfile;
      }
    }
    return undefined;
  };
}

/** NuGet writes an underscore for each space in the project's name. */
function ownLockfileName(project: string): string {
  return `packages.${nameOf(project).replace(PROJECT, '').replaceAll(' ', '_')}.lock.json`;
}

/** An empty lock file asks restore to write one for its project. Without that project, it is only an empty file. */
function isLockOptIn(path: string, tree: FileTree): boolean {
  const name = nameOf(path);
  if (!NUGET_LOCKFILE.test(name) || !tree.isBlank(path)) return false;
  const folder = folderOf(path);
  return tree.manifestPaths.some(
    (other) =>
      folderOf(other) === folder &&
      PROJECT.test(nameOf(other)) &&
      (name === 'packages.lock.json' || name === ownLockfileName(other)),
  );
}

/** Where projects share a folder, a lockfile without a project's name may be that of any, and covers none. */
function projectCover(path: string, listing: Listing): string | undefined {
  const folder = folderOf(path);
  const ownLockfile = listing.named(folder, ownLockfileName(path));
  if (ownLockfile !== undefined) return ownLockfile;
  if (listing.in(folder).some((other) => other !== path && PROJECT.test(nameOf(other)))) return undefined;
  return (
    listing.named(folder, 'packages.lock.json') ??
    listing.named(normalizePath(`${folder}/obj`), ASSETS) ??
    listing.named(folder, ASSETS)
  );
}
