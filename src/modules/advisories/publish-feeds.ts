import type { EntityManager } from '@mikro-orm/postgresql';
import type { FeedFile } from '../../upstream/feeds/advisory-files.js';
import type { FeedName } from '../../upstream/feeds/feeds.js';
import type { OsvCursor } from '../../upstream/feeds/osv-sync.js';
import { publishedGeneration, readSteadily, type StoredFeed } from './feed.queries.js';

/** The stored feeds at one moment, as files. */
export interface PublishedFeeds {
  readonly generation: number;
  /** What tells each file's data from other data of its feed. */
  readonly versions: Partial<Record<FeedName, string>>;
  readonly feeds: Partial<Record<FeedName, FeedFile>>;
}

export const NOTHING_PUBLISHED: PublishedFeeds = { generation: 0, versions: {}, feeds: {} };

/** Has a new file written for each feed that has changed since `last`. `writeFile` gives its path. */
export async function publishFeeds(
  em: EntityManager,
  last: PublishedFeeds,
  writeFile: (feed: StoredFeed) => Promise<string>,
): Promise<PublishedFeeds> {
  const feeds = await readSteadily(em, async (feed) => {
    const kept = feed.version === last.versions[feed.name] && last.feeds[feed.name]?.loaded?.path;
    return kept || writeFile(feed);
  });
  const published: PublishedFeeds = { generation: publishedGeneration(feeds), versions: {}, feeds: {} };
  for (const { name, version, cursor, syncedAt, count, error, content: path } of feeds) {
    const { newestAt, skipped, unreadable } = (cursor ?? {}) as Partial<OsvCursor>;
    if (version !== null) published.versions[name] = version;
    published.feeds[name] =
      path && syncedAt ? { error, loaded: { path, syncedAt, count, newestAt, skipped, unreadable } } : { error };
  }
  return published;
}
