// What a file is, by its path alone. The dashboard uses this too, so it must need nothing of Node.
import { baseName, normalizePath } from '../model/paths.js';

export const NPM_LOCKFILES = ['npm-shrinkwrap.json', 'package-lock.json', 'pnpm-lock.yaml', 'yarn.lock', 'bun.lock'];
export const CENTRAL_VERSIONS = 'directory.packages.props';
export const ASSETS = 'project.assets.json';
const OTHER_MANIFESTS = ['package.json', 'bun.lockb', CENTRAL_VERSIONS, ASSETS];
export const PROJECT = /\.(?:cs|fs|vb)proj$/;
export const NUGET_LOCKFILE = /^packages\.(?:.+\.)?lock\.json$/;
const PACKAGES_CONFIG = /^packages\.(?:.+\.)?config$/;
export const COMPANION = /\.(?:props|targets|projitems)$|^\.service\.ya?ml$|^pnpm-workspace\.yaml$/;
const SKIPPED_FOLDERS = ['node_modules', '.git'];
const BUILD_FOLDERS = ['bin', 'obj'];

export const nameOf = (path: string): string => baseName(path).toLowerCase();
export const foldersOf = (path: string): string[] => path.toLowerCase().split('/').slice(0, -1);

const isProject = (path: string): boolean => PROJECT.test(nameOf(path));

/**
 * Whether a walk should enter a folder, given the names beside it. The rest hold installed packages, or what a .NET
 * project builds. Anywhere else, `bin` is an ordinary name for source.
 */
export function isFolderWorthReading(name: string, siblings: readonly string[] = []): boolean {
  const folder = name.toLowerCase();
  return !SKIPPED_FOLDERS.includes(folder) && !(BUILD_FOLDERS.includes(folder) && siblings.some(isProject));
}

/** For a flat list of a tree's paths: tells those that a walk would not reach because a .NET project built them. */
export function buildOutputTest(paths: readonly string[]): (path: string) => boolean {
  const projectFolders = new Set(paths.filter(isProject).map((path) => foldersOf(path).join('/')));
  return (path) =>
    foldersOf(path).some(
      (name, depth, folders) => BUILD_FOLDERS.includes(name) && projectFolders.has(folders.slice(0, depth).join('/')),
    );
}

/** What a file is by its path alone, which is relative to the tree's root. Undefined if it is not worth reading. */
export function roleOfPath(path: string): 'manifest' | 'companion' | undefined {
  const normalized = normalizePath(path);
  if (!foldersOf(normalized).every((folder) => isFolderWorthReading(folder))) return undefined;
  const name = nameOf(normalized);
  if (NPM_LOCKFILES.includes(name) || OTHER_MANIFESTS.includes(name)) return 'manifest';
  if (PROJECT.test(name) || NUGET_LOCKFILE.test(name) || PACKAGES_CONFIG.test(name)) return 'manifest';
  return COMPANION.test(name) ? 'companion' : undefined;
}

/** Only evaluating the project beside such a file tells whether that project stands for it. */
export function isPackagesConfig(path: string): boolean {
  return PACKAGES_CONFIG.test(nameOf(path));
}
