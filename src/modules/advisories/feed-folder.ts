import { randomUUID } from 'node:crypto';
import { lstat, readdir, unlink, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import type { FeedName } from '../../upstream/feeds/feeds.js';
import { PARTIAL_SUFFIX } from '../../upstream/feeds/table-file.js';

const PREFIX = 'lockwarden-feed-';
export const RENEW_MS = 10_000;
/** A replaced file was last renewed up to `RENEW_MS` before, so it lasts well over a minute. */
export const EXPIRY_MS = 90_000;
/** A file is not renewed while it is being written, which a slow database can drag out. */
const PARTIAL_EXPIRY_MS = 600_000;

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
        const expiryMs = path.endsWith(PARTIAL_SUFFIX) ? PARTIAL_EXPIRY_MS : EXPIRY_MS;
        if (inUse.includes(path)) await utimes(path, now, now);
        else if (now.getTime() - (await lstat(path)).mtimeMs > expiryMs) await unlink(path);
      }),
    );
  }

  /** Deletes all of this process's files. */
  async clear(): Promise<void> {
    await Promise.allSettled((await this.list(this.ownPrefix)).map((path) => unlink(path)));
  }

  private async list(prefix: string): Promise<string[]> {
    const names = await readdir(this.path).catch(() => []);
    return names.filter((name) => name.startsWith(prefix)).map((name) => join(this.path, name));
  }
}
