// Finds the lock file and the assets file that belong to each project of a tree.
import type { SourceFile } from '../../../model/audit-request.js';
import { Failure } from '../../../model/errors.js';
import { foldersAbove, groupByFolder, pathMatcher } from '../../../model/file-patterns.js';
import type { FileTree } from '../../../model/file-tree.js';
import { baseName, folderOf, normalizePath } from '../../../model/paths.js';
import { isFileApp } from '../file-app.js';
import { withoutExtension } from '../msbuild/functions.js';
import { languageOf } from '../msbuild/sdk-properties.js';
import { projectAssetsParser, readAssets } from '../project-assets.js';
import { PROJECT_FILES } from '../project-file.js';
import { addTo } from './recorded-graph.js';

const isProject = pathMatcher(PROJECT_FILES);
const isAssets = pathMatcher(projectAssetsParser.files);
const SHARED_LOCKFILE = 'packages.lock.json';

/** All are paths in the tree. */
export interface RestoreFiles {
  readonly lockOf: ReadonlyMap<string, string>;
  readonly assetsOf: ReadonlyMap<string, string>;
  readonly projectOfLock: ReadonlyMap<string, string>;
  /** Empty lock files, which only ask restore to write one for a project beside them. */
  readonly optIns: ReadonlySet<string>;
}

const known = new WeakMap<FileTree, RestoreFiles>();

/** The folder keeps its letter case, and the file's name does not. */
const keyOf = (folder: string, name: string): string => `${folder}/${name.toLowerCase()}`;
const nameOf = (project: string): string => withoutExtension(baseName(project));

/** A build script or an installer beside a code project does not compete for its files. */
function likelyOwners(siblings: readonly string[]): readonly string[] {
  const code = siblings.filter(languageOf);
  return code.length > 0 ? code : siblings;
}

/** Gives undefined for a file that cannot be read. */
export function tryReading<Value>(
  tree: FileTree,
  path: string | undefined,
  reader: (file: SourceFile) => Value,
): Value | undefined {
  try {
    return path === undefined ? undefined : tree.parse(tree.get(path), reader);
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

export function restoreFilesIn(tree: FileTree): RestoreFiles {
  const files = known.get(tree) ?? findRestoreFiles(tree);
  known.set(tree, files);
  return files;
}

function findRestoreFiles(tree: FileTree): RestoreFiles {
  const paths = [...tree.paths].sort();
  const projects = paths.filter(isProject);
  const byFolder = groupByFolder(projects);
  const apps = groupByFolder(paths.filter((path) => /\.cs$/i.test(path) && tryReading(tree, path, isFileApp)));
  const byKey = new Map([...paths].reverse().map((path) => [keyOf(folderOf(path), baseName(path)), path]));

  const lockOf = new Map<string, string>();
  const optIns = new Set<string>();
  const lockAt = (folder: string, name: string): string | undefined => {
    const path = byKey.get(keyOf(folder, name));
    if (path === undefined || !tree.isBlank(path)) return path;
    optIns.add(path);
    return undefined;
  };
  const taken = new Set<string>();
  for (const [folder, siblings] of [...byFolder, ...apps]) {
    // Where projects share a folder, a lock file without a project's name may belong to any of them.
    const shared = lockAt(folder, SHARED_LOCKFILE);
    const owners = likelyOwners(siblings);
    for (const project of siblings) {
      const isAlone = owners.length === 1 && owners[0] === project && (isProject(project) || !byFolder.has(folder));
      // NuGet writes an underscore for each space in the project's name.
      const name = (isProject(project) ? nameOf(project) : baseName(project)).replaceAll(' ', '_');
      const lock = lockAt(folder, `packages.${name}.lock.json`) ?? (isAlone ? shared : undefined);
      if (lock === undefined || taken.has(lock)) continue;
      taken.add(lock);
      lockOf.set(project, lock);
    }
  }

  const ownerOf = ownerFinder(tree, projects, byFolder);
  const assetsOf = new Map<string, string>();
  // Of two assets files for one project, the other is audited by itself.
  for (const path of paths.filter(isAssets)) {
    const owner = ownerOf(path);
    if (owner !== undefined && !assetsOf.has(owner)) assetsOf.set(owner, path);
  }
  return { lockOf, assetsOf, optIns, projectOfLock: new Map([...lockOf].map(([project, lock]) => [lock, project])) };
}

/** Returns the way from one folder of the restoring machine to a file there. */
function relativePath(folder: string, file: string): string {
  const [from, to] = [normalizePath(folder).split('/'), normalizePath(file).split('/')];
  const common = from.findIndex((name, index) => name !== to[index]);
  return common < 0 ? to.slice(from.length).join('/') : '../'.repeat(from.length - common) + to.slice(common).join('/');
}

function ownerFinder(
  tree: FileTree,
  projects: readonly string[],
  byFolder: ReadonlyMap<string, readonly string[]>,
): (assets: string) => string | undefined {
  const all = new Set(projects);
  const byNameBelow = new Map<string, string[]>();
  for (const project of projects) {
    for (const folder of [...foldersAbove(project), '']) addTo(byNameBelow, keyOf(folder, nameOf(project)), project);
  }
  const only = (paths: readonly string[] = []): string | undefined => (paths.length === 1 ? paths[0] : undefined);

  return (path) => {
    const folder = folderOf(path);
    const { projectPath, outputPath } = tryReading(tree, path, readAssets) ?? {};
    if (projectPath && outputPath) {
      const named = normalizePath(`${folder}/${relativePath(outputPath, projectPath)}`);
      if (all.has(named)) return named;
    }
    const isObj = (each: string): boolean => baseName(each).toLowerCase() === 'obj';
    const beside = byFolder.get(folder) ?? (isObj(folder) ? byFolder.get(folderOf(folder)) : undefined);
    const recordedName = baseName(normalizePath(projectPath ?? '')).toLowerCase();
    if (beside)
      return beside.find((each) => baseName(each).toLowerCase() === recordedName) ?? only(likelyOwners(beside));
    // The layouts `obj/<project>` and `artifacts/obj/<project>` name the project by the folder.
    if (!isObj(folderOf(folder)) || outputPath) return undefined;
    const base = folderOf(folderOf(folder));
    return only(
      byNameBelow.get(keyOf(base, baseName(folder))) ?? byNameBelow.get(keyOf(folderOf(base), baseName(folder))),
    );
  };
}
