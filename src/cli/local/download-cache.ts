import { ECOSYSTEMS } from '../../core/ecosystems/lookup.js';
import { NO_PACKAGE, rowsOfLines } from '../../upstream/feeds/advisory-files.js';
import { type DownloadedFeed, readFeedDownload } from '../../upstream/feeds/feed-download.js';
import { FEED_NAMES, isExploitation, labelOf, locationOf } from '../../upstream/feeds/feeds.js';
import { type Row, writeTable } from '../../upstream/feeds/table-file.js';
import { ApiClient } from '../api-client.js';
import { EXIT } from '../exit-status.js';
import { plain, print } from '../terminal.js';
import { withCacheLock } from './cache-lock.js';
import { type FeedHeader, feedPath, originOf } from './cached-feed.js';
import { localSettings } from './local-settings.js';
import { cacheFailure } from './open-advisories.js';

/** Fills the cache from a service. Prints how each feed fared; gives the exit status. */
export async function downloadCache(): Promise<number> {
  const settings = localSettings(process.env);
  const service = ApiClient.required('lockwarden advisories download');
  const feeds = readFeedDownload(await service.download('/api/advisories/download'));
  await withCacheLock(settings.cacheDir, () => {
    print(plain(`Updating the local cache in ${settings.cacheDir}`));
    for (const name of FEED_NAMES) {
      const feed = feeds.find((each) => each.name === name);
      if (!feed) {
        print(`${labelOf(name)}: not updated, since the service has none.`);
        continue;
      }
      // The data keeps the age that it has in the service, and the next sync is a whole period away.
      const { cursor, count, syncedAt } = feed;
      const origin = originOf(name, locationOf(settings, name));
      const attempt = { origin, endedAt: Date.now(), failures: 0, error: null };
      const header: FeedHeader = { loaded: { cursor, count, syncedAt }, attempt };
      writeTable(feedPath(settings, name), header, rowsOf(feed));
      print(`${labelOf(name)}: ${count.toLocaleString('en')} records, synced at ${new Date(syncedAt).toISOString()}`);
    }
  }).catch((error: unknown) => {
    throw cacheFailure(settings, error);
  });
  return ECOSYSTEMS.every((ecosystem) => feeds.some(({ name }) => name === ecosystem)) ? EXIT.passed : EXIT.unable;
}

function rowsOf({ name, lines }: DownloadedFeed): Iterable<Row> {
  return isExploitation(name) ? lines.map((line) => [NO_PACKAGE, Buffer.from(line, 'base64')]) : rowsOfLines(lines);
}
