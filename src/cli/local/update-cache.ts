import { Failure } from '../../core/model/errors.js';
import type { FeedSource } from '../../upstream/feeds/feed-source.js';
import { FEED_NAMES, type FeedName, locationOf } from '../../upstream/feeds/feeds.js';
import { EXIT } from '../exit-status.js';
import { plain, print } from '../terminal.js';
import { withCacheLock } from './cache-lock.js';
import { localSettings } from './local-settings.js';
import { cacheFailure } from './open-advisories.js';
import { describeSync, syncFeed } from './sync-cache.js';

/** Syncs the cache from the given sources, or else from its settings. Prints how each feed fared; gives the exit status. */
export async function updateCache(force: boolean, sources?: Partial<Record<FeedName, FeedSource>>): Promise<number> {
  const settings = localSettings(process.env);
  const names = FEED_NAMES.filter((name) => (sources ? sources[name] : locationOf(settings, name)));
  if (names.length === 0) {
    throw new Failure('invalid', 'There is nothing to sync from: unset OFFLINE, or set OSV_URL.');
  }
  let status: number = EXIT.passed;
  await withCacheLock(settings.cacheDir, async () => {
    print(plain(`Updating the local cache in ${settings.cacheDir}`));
    for (const name of names) {
      const header = await syncFeed(settings, name, sources?.[name], force);
      print(plain(describeSync(name, header)));
      if (header.attempt.error !== null) status = EXIT.unable;
    }
  }).catch((error: unknown) => {
    throw cacheFailure(settings, error);
  });
  return status;
}
