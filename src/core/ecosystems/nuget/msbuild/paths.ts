// The root of the request's files stands for the root of the disk, so a full path is a slash and a path in the tree.
import type { SourceFile } from '../../../model/audit-request.js';
import { type FileTree, normalizePath } from '../../../model/file-tree.js';
import type { Budget } from './values.js';

/** Companions of a project that was sent by its bare name may be named `../../Directory.Build.props`. */
const LEVELS_ABOVE_ROOT = 12;

export const folderOf = (path: string): string => normalizePath(`${path}/..`);
export const hasWildcard = (text: string): boolean => /[*?]/.test(text);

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

/** Goes back to the last star alone, where a regular expression could take exponential time. */
function matchesSequence(
  pattern: ArrayLike<string>,
  subject: ArrayLike<string>,
  star: string,
  matches: (wanted: string, found: string) => boolean,
): boolean {
  let [at, lastStar, resume] = [0, -1, 0];
  for (let index = 0; index < subject.length;) {
    const wanted = pattern[at];
    if (wanted === star) [lastStar, resume, at] = [at, index, at + 1];
    else if (wanted !== undefined && matches(wanted, subject[index] ?? '')) [at, index] = [at + 1, index + 1];
    else if (lastStar === -1) return false;
    else [at, index, resume] = [lastStar + 1, resume + 1, resume + 1];
  }
  while (pattern[at] === star) at += 1;
  return at === pattern.length;
}

/** `*` and `?` within a name and `**` for any folders, in any letter case. */
export function matchesWildcard(pattern: string, path: string, budget: Budget): boolean {
  budget.spend(pattern.length * path.length);
  const parts = (text: string): string[] => text.toLowerCase().split('/');
  return matchesSequence(parts(pattern), parts(path), '**', (wanted, found) =>
    matchesSequence(wanted, found, '*', (a, b) => a === '?' || a === b),
  );
}
