import type { EntityManager } from '@mikro-orm/postgresql';
import { type FeedFile, NO_PACKAGE, rowsOfLines } from '../../upstream/feeds/advisory-files.js';
import { type FeedName, isExploitation } from '../../upstream/feeds/feeds.js';
import type { OsvCursor } from '../../upstream/feeds/osv-sync.js';
import { readLines } from './advisory-bucket.queries.js';
import type { FeedFolder } from './feed-folder.js';
import { publishedGeneration, readExploitation, readSteadily } from './feed.queries.js';

/** The stored feeds at one moment, as files. */
export interface PublishedFeeds {
  readonly generation: number;
  /** What tells each file's data from other data of its feed. */
  readonly versions: Partial<Record<FeedName, string>>;
  readonly feeds: Partial<Record<FeedName, FeedFile>>;
}

export const NOTHING_PUBLISHED: PublishedFeeds = { generation: 0, versions: {}, feeds: {} };

/** Writes a new file for each feed that has changed since `last`. */
export async function publishFeeds(
  em: EntityManager,
  folder: FeedFolder,
  last: PublishedFeeds,
  signal: AbortSignal,
): Promise<PublishedFeeds> {
  const feeds = await readSteadily(em, async (feed) => {
    const kept = feed.version === last.versions[feed.name] && last.feeds[feed.name]?.loaded?.path;
    return kept || writeFeed(em, folder, feed.name, signal);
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

async function writeFeed(em: EntityManager, folder: FeedFolder, name: FeedName, signal: AbortSignal): Promise<string> {
  const writer = folder.create(name);
  try {
    if (isExploitation(name)) writer.add(NO_PACKAGE, await readExploitation(em, name));
    else {
      for await (const lines of readLines(em, { ecosystem: name })) {
        signal.throwIfAborted();
        for (const [key, line] of rowsOfLines(lines)) writer.add(key, line);
      }
    }
    writer.finish();
  } finally {
    writer.close();
  }
  return writer.path;
}
