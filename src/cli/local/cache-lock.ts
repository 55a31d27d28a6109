import { mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Failure } from '../../core/model/errors.js';
import { lockDirectory } from '../../platform/database/embedded/directory-lock.js';
import { say } from '../terminal.js';
import { PARTIAL_SUFFIX } from '../../upstream/feeds/table-file.js';

const POLL_MS = 100;
const NOTICE_AFTER_MS = 10 * POLL_MS;
const LONGEST_WAIT_MS = 10 * 60_000;
const ABANDONED_AFTER_MS = 60 * 60_000;

/**
 * Lets one process write at a time. That only saves work, since files are replaced whole: where there are no locks, or
 * the holder hangs, the work goes ahead without one.
 */
export async function withCacheLock<T>(folder: string, work: () => Promise<T> | T): Promise<T> {
  // The lock has a folder of its own, in case the cache's folder is also a service's DATA_DIR.
  const lockFolder = join(folder, 'writer');
  mkdirSync(lockFolder, { recursive: true, mode: 0o700 });
  const release = await acquire(lockFolder);
  try {
    removeAbandoned(folder);
    return await work();
  } finally {
    release?.();
  }
}

async function acquire(folder: string): Promise<(() => void) | undefined> {
  for (let waitedMs = 0; waitedMs < LONGEST_WAIT_MS; waitedMs += POLL_MS) {
    try {
      return await lockDirectory(folder);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (error.kind !== 'conflict') break;
    }
    if (waitedMs === NOTICE_AFTER_MS) say('Waiting for another run that is updating the cache');
    await setTimeout(POLL_MS);
  }
  return undefined;
}

/** Deletes what a killed writer left. */
function removeAbandoned(folder: string): void {
  for (const name of readdirSync(folder)) {
    if (!name.includes('.table.') || !name.endsWith(PARTIAL_SUFFIX)) continue;
    const path = join(folder, name);
    const writtenAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - writtenAt > ABANDONED_AFTER_MS) rmSync(path, { force: true });
  }
}
