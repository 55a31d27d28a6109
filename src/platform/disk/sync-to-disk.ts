import { closeSync, fsyncSync, mkdirSync, openSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Makes the names in a folder survive a power cut. Syncing a file covers its content, but not its name. */
export function syncFolder(path: string): void {
  // Windows cannot sync a folder.
  if (process.platform === 'win32') return;
  try {
    sync(path, 'r');
  } catch (error) {
    // PostgreSQL ignores the same errors: a folder that may not be read, and a file system that cannot sync folders.
    if (!['EACCES', 'EBADF', 'EINVAL'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
  }
}

/** Syncs a folder and everything in it. */
export function syncTree(path: string): void {
  for (const entry of readdirSync(path, { withFileTypes: true })) {
    if (entry.isDirectory()) syncTree(join(path, entry.name));
    else sync(join(path, entry.name), 'r+');
  }
  syncFolder(path);
}

/** Creates a folder and its missing parents, for their owner alone, and syncs the name of each. The path is absolute. */
export function createFolder(path: string): void {
  const first = mkdirSync(path, { recursive: true, mode: 0o700 });
  if (first === undefined) return;
  for (let folder = path; folder.length >= first.length; folder = dirname(folder)) syncFolder(dirname(folder));
}

function sync(path: string, flags: string): void {
  const descriptor = openSync(path, flags);
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
