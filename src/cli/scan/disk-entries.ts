import {
  closeSync,
  existsSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  realpathSync,
  statSync,
  type Dirent,
} from 'node:fs';
import { join, sep } from 'node:path';
import { oversized, type Obstacle, type TreeEntry } from '../../core/audit/collect-files.js';
import { GIT_LIMITS } from '../../upstream/git/git-limits.js';

export interface DiskTree {
  /** A real path. */
  readonly root: string;
  /** Takes a path relative to the root, with forward slashes. */
  readonly excludes: (path: string) => boolean;
}

function attempt<T>(open: () => T): T | Obstacle {
  try {
    return open();
  } catch (error) {
    return { reason: `it could not be read (${(error as NodeJS.ErrnoException).code ?? 'unknown error'})` };
  }
}

export function readBytes(path: string): Buffer | Obstacle {
  return attempt(() => {
    const stats = statSync(path);
    if (!stats.isFile()) return { reason: 'it is not a regular file' };
    return stats.size > GIT_LIMITS.fileBytes ? oversized(GIT_LIMITS) : readFileSync(path);
  });
}

function readFirstBytes(path: string, length: number): Buffer | Obstacle {
  return attempt(() => {
    const descriptor = openSync(path, 'r');
    try {
      const bytes = Buffer.allocUnsafe(length);
      return bytes.subarray(0, readSync(descriptor, bytes));
    } finally {
      closeSync(descriptor);
    }
  });
}

/** Links are not followed: a tree from a pull request must not get other files of the machine sent to a service. */
export function entriesOnDisk({ root, excludes }: DiskTree): TreeEntry[] | Obstacle {
  const submodules = new Set<string>();
  const list = (folder: string, prefix: string): TreeEntry[] | Obstacle =>
    attempt(() => {
      const found = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
      if (found.length === 0 && submodules.has(folder)) return { reason: 'it is a submodule that is not checked out' };
      if (found.some((each) => each.name === '.gitmodules' && each.isFile())) {
        for (const path of submodulesIn(folder)) submodules.add(path);
      }
      return found.filter(({ name }) => !excludes(prefix + name)).map((each) => entryOf(each, folder, prefix));
    });
  const entryOf = (entry: Dirent, folder: string, prefix: string): TreeEntry => {
    const { name } = entry;
    const path = join(folder, name);
    if (entry.isDirectory()) return { name, list: () => list(path, `${prefix}${name}/`) };
    if (entry.isFile())
      return { name, read: () => readBytes(path), readStart: (length) => readFirstBytes(path, length) };
    if (!entry.isSymbolicLink()) return { name, read: () => readBytes(path) };
    const link = (): Obstacle => ({ reason: 'it is a symbolic link' });
    return leadsToFolderOutside(path, root) ? { name, list: link } : { name, read: link };
  };
  return list(root, '');
}

/** A folder inside the tree is read under its own name. */
function leadsToFolderOutside(link: string, root: string): boolean {
  return existsSync(link) && statSync(link).isDirectory() && !(realpathSync(link) + sep).startsWith(join(root, sep));
}

function submodulesIn(folder: string): string[] {
  const lines = readFileSync(join(folder, '.gitmodules'), 'utf8').split('\n');
  return lines.flatMap((line) => {
    const path = /^path\s*=\s*"?([^"]+)/i.exec(line.trim())?.[1];
    return path ? join(folder, path) : [];
  });
}
