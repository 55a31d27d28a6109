import { rmSync } from 'node:fs';
import type { AdvisorySnapshot } from '../../core/model/vulnerability.js';
import { Failure, messageOf } from '../../core/model/errors.js';
import { say } from '../terminal.js';
import { FEED_NAMES, isDue, openFeed } from './cached-feed.js';
import { type CachedFeeds, snapshotOf } from './cached-snapshot.js';
import type { LocalSettings } from './local-settings.js';
import { DamagedTable } from '../../upstream/feeds/table-file.js';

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
    if (!feeds.npm?.header.loaded && !feeds.nuget?.header.loaded) throw cacheFailure(settings, error);
    say(`The cached advisories could not be updated: ${messageOf(error)}`);
  }
  if (!settings.osvUrl && !feeds.npm && !feeds.nuget) {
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
  const { withCacheLock } = await import('./cache-lock.js');
  const { describeSync, syncFeed } = await import('./sync-cache.js');
  // Files are opened under the lock: the run before may have done the work, and the next may have other feeds.
  await withCacheLock(settings.cacheDir, async () => {
    for (const name of reopen(settings, feeds)) {
      say(describeSync(name, await syncFeed(settings, name)));
      reopen(settings, feeds, [name]);
    }
  });
}
