import { rmSync } from 'node:fs';
import type { AdvisorySnapshot } from '../../core/model/vulnerability.js';
import { ECOSYSTEMS } from '../../core/ecosystems/lookup.js';
import { Failure, messageOf } from '../../core/model/errors.js';
import { AdvisoryReader, type FeedFile } from '../../upstream/feeds/advisory-files.js';
import { FEED_NAMES, type FeedName, locationOf } from '../../upstream/feeds/feeds.js';
import { DamagedTable } from '../../upstream/feeds/table-file.js';
import { say } from '../terminal.js';
import { withCacheLock } from './cache-lock.js';
import { type CachedFeed, isDue, openFeed } from './cached-feed.js';
import type { LocalSettings } from './local-settings.js';

type CachedFeeds = Partial<Record<FeedName, CachedFeed>>;

/** Runs `work` on the cached advisories, synced first where that is due. After damage is found, it runs again. */
export async function withAdvisories<T>(
  settings: LocalSettings,
  work: (advisories: AdvisorySnapshot) => Promise<T>,
): Promise<T> {
  const rebuilt = new Set<string>();
  for (;;) {
    const feeds: CachedFeeds = {};
    try {
      await openAll(settings, feeds);
      return await work(snapshotOf(feeds, settings));
    } catch (error) {
      if (!(error instanceof DamagedTable)) throw error;
      if (rebuilt.has(error.path)) throw cacheFailure(settings, error);
      rebuilt.add(error.path);
      say(`${error.message} It is discarded, and synced again if it has a source.`);
      discard(settings, error.path);
    } finally {
      for (const feed of Object.values(feeds)) feed?.close();
    }
  }
}

/** The snapshot reads the files that are open already, since another run may replace those at their paths. */
function snapshotOf(feeds: CachedFeeds, settings: LocalSettings): AdvisorySnapshot {
  const files: Partial<Record<FeedName, FeedFile>> = {};
  for (const name of FEED_NAMES) {
    const feed = feeds[name];
    if (feed) {
      const { attempt, loaded } = feed.header;
      files[name] = { error: attempt.error, loaded: loaded && { ...loaded.cursor, ...loaded, path: feed.path } };
    } else if (locationOf(settings, name)) files[name] = { error: null };
  }
  return new AdvisoryReader({ open: (path) => Object.values(feeds).find((feed) => feed?.path === path) }).snapshot({
    feeds: files,
    maxAgeDays: settings.advisoryMaxAgeDays,
    shownIn: 'the output of `lockwarden advisories sync`',
  });
}

export function cacheFailure({ cacheDir }: LocalSettings, cause: unknown): Failure {
  const advice = 'Set LOCKWARDEN_CACHE_DIR to a folder that can be written.';
  return new Failure('unavailable', `The cache in ${cacheDir} cannot be used (${messageOf(cause)}). ${advice}`);
}

function discard(settings: LocalSettings, path: string): void {
  try {
    rmSync(path, { force: true });
  } catch (error) {
    throw cacheFailure(settings, error);
  }
}

async function openAll(settings: LocalSettings, feeds: CachedFeeds): Promise<void> {
  try {
    if (reopen(settings, feeds).length > 0) await syncDue(settings, feeds);
  } catch (error) {
    // A cache that cannot be written, as in a container's image, serves until its age makes scans incomplete.
    if (!ECOSYSTEMS.some((name) => feeds[name]?.header.loaded)) throw cacheFailure(settings, error);
    say(`The cached advisories could not be updated: ${messageOf(error)}`);
  }
  if (!settings.osvUrl && !ECOSYSTEMS.some((name) => feeds[name])) {
    say('No advisories are cached, and OFFLINE is set: set OSV_URL, or run `lockwarden advisories import`.');
  }
}

/** Returns the feeds that are due a sync. */
function reopen(settings: LocalSettings, feeds: CachedFeeds, names = FEED_NAMES): typeof FEED_NAMES {
  return names.filter((name) => {
    const former = feeds[name];
    feeds[name] = openFeed(settings, name);
    former?.close();
    return isDue(settings, name, feeds[name]?.header, Date.now());
  });
}

async function syncDue(settings: LocalSettings, feeds: CachedFeeds): Promise<void> {
  // Syncing loads the HTTP client and the zip reader, which a warm scan does not need.
  const { describeSync, syncFeed } = await import('./sync-cache.js');
  // Files are opened under the lock: the run before may have done the work, and the next may have other feeds.
  await withCacheLock(settings.cacheDir, async () => {
    for (const name of reopen(settings, feeds)) {
      say(describeSync(name, await syncFeed(settings, name)));
      reopen(settings, feeds, [name]);
    }
  });
}
