import { randomUUID } from 'node:crypto';
import { lstat, readdir, rename, unlink, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import type { FeedName } from '../../upstream/feeds/feeds.js';
import { PARTIAL_SUFFIX } from '../../upstream/feeds/table-file.js';

const PREFIX = 'lockwarden-feed-';
export const RENEW_MS = 10_000;
/** A replaced file was last renewed up to `RENEW_MS` before, so it lasts well over a minute. */
export const EXPIRY_MS = 90_000;
/** A file is not renewed while it is being written, which a slow database can drag out. */
const PARTIAL_EXPIRY_MS = 600_000;
const LEFT_SUFFIX = '.left';
/** How long a file waits for the next start. */
const LEFT_EXPIRY_MS = 600_000;

/** Tells one state of a feed's data from all others. */
export interface FeedVersion {
  readonly name: FeedName;
  readonly version: string | null | undefined;
}

/**
 * A folder for published feeds, which other processes may share. A file lasts while its process renews its modification
 * time, and any process deletes expired ones. That covers both replaced files and those that a killed process left.
 */
export class FeedFolder {
  private readonly ownPrefix = `${PREFIX}${randomUUID()}-`;
  private created = 0;

  constructor(readonly path: string) {}

  newPath(feed: FeedName): string {
    return join(this.path, `${this.ownPrefix}${feed}-${++this.created}.table`);
  }

  /** Renews the files in use and deletes expired ones. A file that is gone or belongs to another user is skipped. */
  async maintain(inUse: readonly string[]): Promise<void> {
    const now = new Date();
    await Promise.allSettled(
      (await this.list(PREFIX)).map(async (path) => {
        if (inUse.includes(path)) await utimes(path, now, now);
        else if (now.getTime() - (await lstat(path)).mtimeMs > expiryOf(path)) await unlink(path);
      }),
    );
  }

  /** Leaves a file for the next process that starts, if it is in this folder. */
  async leave(path: string, feed: FeedVersion): Promise<void> {
    if (path.startsWith(join(this.path, this.ownPrefix)))
      await rename(path, this.leftPath(feed)).catch(() => undefined);
  }

  /** Moves the file that was left for this version to `path`. Returns false if there is none, or another user made it. */
  async take(feed: FeedVersion, path: string): Promise<boolean> {
    try {
      const now = new Date();
      await rename(this.leftPath(feed), path);
      const stats = await lstat(path);
      if (!stats.isFile() || stats.uid !== (process.getuid?.() ?? stats.uid)) return false;
      await utimes(path, now, now);
      return true;
    } catch {
      return false;
    }
  }

  /** Deletes all of this process's files. */
  async clear(): Promise<void> {
    await Promise.allSettled((await this.list(this.ownPrefix)).map((path) => unlink(path)));
  }

  private leftPath({ name, version }: FeedVersion): string {
    return join(this.path, `${PREFIX}${name}-${version}${LEFT_SUFFIX}`);
  }

  private async list(prefix: string): Promise<string[]> {
    const names = await readdir(this.path).catch(() => []);
    return names.filter((name) => name.startsWith(prefix)).map((name) => join(this.path, name));
  }
}

function expiryOf(path: string): number {
  if (path.endsWith(PARTIAL_SUFFIX)) return PARTIAL_EXPIRY_MS;
  return path.endsWith(LEFT_SUFFIX) ? LEFT_EXPIRY_MS : EXPIRY_MS;
}
