// The root of the request's files stands for the root of the disk, so a full path is a slash and a path in the tree.
import type { SourceFile } from '../../../model/audit-request.js';
import { type FileTree, normalizePath } from '../../../model/file-tree.js';
import { wildcardTest } from '../../../model/wildcards.js';
import type { Budget } from './values.js';

/** Companions of a project that was sent by its bare name may be named `../../Directory.Build.props`. */
const LEVELS_ABOVE_ROOT = 12;

export const folderOf = (path: string): string => normalizePath(`${path}/..`);

export function resolvePath(folder: string, path: string): string {
  return normalizePath(/^[\\/]/.test(path) ? path : `${folder}/${path}`);
}

/** The nearest file of that name in `folder` or above it. */
export function findAbove(tree: FileTree, folder: string, name: string, budget: Budget): SourceFile | undefined {
  let current = folder;
  for (let left = folder.split('/').length + LEVELS_ABOVE_ROOT; left >= 0; left -= 1) {
    budget.spend(10 * (current.length + name.length));
    const file = tree.find(`${current}/${name}`);
    if (file) return file;
    current = folderOf(current);
  }
  return undefined;
}

/** MSBuild's wildcards ignore letter case. */
export function matchesWildcard(pattern: string, path: string, budget: Budget): boolean {
  budget.spend(pattern.length * path.length);
  return wildcardTest(pattern.toLowerCase())(path.toLowerCase().split('/'));
}
