import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { DEFINITIONS } from '../../core/ecosystems/index.js';
import type { ExploitationCursor } from '../../upstream/feeds/exploitation-sync.js';
import { dueAt, type FeedName, isExploitation, locationOf } from '../../upstream/feeds/feeds.js';
import type { OsvCursor } from '../../upstream/feeds/osv-sync.js';
import { TableFile } from '../../upstream/feeds/table-file.js';
import type { LocalSettings } from './local-settings.js';

/** Times are milliseconds since 1970. */
export interface FeedHeader {
  /** What the last good sync left. */
  readonly loaded?: {
    readonly cursor: OsvCursor | ExploitationCursor;
    readonly count: number;
    readonly syncedAt: number;
  };
  /** The last sync, good or not. */
  readonly attempt: {
    readonly origin: string;
    readonly endedAt: number;
    readonly failures: number;
    readonly error: string | null;
  };
}

/** One feed's data and state, in one file so that they are replaced together. */
export type CachedFeed = TableFile<FeedHeader>;

export function feedPath({ cacheDir }: LocalSettings, name: FeedName): string {
  return join(cacheDir, `${name}.table`);
}

export function openFeed(settings: LocalSettings, name: FeedName): CachedFeed | undefined {
  return TableFile.open(feedPath(settings, name));
}

/** Returns a digest that changes with the feed's address and, for a local feed, with its files. */
export function originOf(name: FeedName, location = ''): string {
  const files = isExploitation(name)
    ? ['']
    : ['all.zip', 'modified_id.csv'].map((file) => join(DEFINITIONS[name].osvName, file));
  const stamps = isAbsolute(location) ? files.map((file) => stampOf(join(location, file))) : [];
  return createHash('sha256')
    .update([location, ...stamps].join('\n'))
    .digest('base64url');
}

export function isDue(settings: LocalSettings, name: FeedName, header: FeedHeader | undefined, now: number): boolean {
  const location = locationOf(settings, name);
  if (!location) return false;
  // Without advisories a scan says little, so that is always worth another try.
  if (!header || (!header.loaded && !isExploitation(name))) return true;
  const { origin, endedAt } = header.attempt;
  if (origin !== originOf(name, location) || endedAt > now) return true;
  return dueAt(header.attempt, settings.advisorySyncSeconds * 1000) <= now;
}

function stampOf(path: string): string {
  try {
    const { size, mtimeMs, ctimeMs } = statSync(path);
    return `${size}:${mtimeMs}:${ctimeMs}`;
  } catch {
    return 'unreadable';
  }
}
