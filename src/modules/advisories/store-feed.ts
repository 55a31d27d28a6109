import { hash } from 'node:crypto';
import { type ExploitationCursor, syncExploitation } from '../../upstream/feeds/exploitation-sync.js';
import { type FeedSource, openSourceOf } from '../../upstream/feeds/feed-source.js';
import { isExploitation } from '../../upstream/feeds/feeds.js';
import { type OsvCursor, type OsvSyncOptions, syncOsv } from '../../upstream/feeds/osv-sync.js';
import { acceptanceBy } from '../../upstream/feeds/shrinkage.js';
import { OperatorHttpClient } from '../../upstream/http/operator-http-client.js';
import { publishExploitation, readFeeds, type Sql, type SyncAttempt } from './feed.queries.js';
import { GenerationWriter } from './generation-writer.js';

export interface StoreOptions extends Pick<OsvSyncOptions, 'acceptance' | 'signal' | 'onUnreadable' | 'onProgress'> {
  /** Throws to refuse an OSV export that has been read. */
  readonly validate?: (read: OsvCursor, stored: OsvCursor | undefined) => void;
}

export interface SyncOutcome {
  /** How many advisories or CVEs the feed now has. */
  readonly count: number;
  /** How many of them were stored anew. KEV and EPSS are stored whole or not at all. */
  readonly written: number;
  /** How many records could not be read. */
  readonly skipped: number;
}

/** Reads the feed and publishes it. A failure changes none of its data. */
export async function storeFeed(
  em: Sql,
  attempt: SyncAttempt,
  source: FeedSource,
  { validate, ...options }: StoreOptions,
): Promise<SyncOutcome> {
  const { feed } = attempt;
  if (isExploitation(feed)) {
    const stored = (await readFeeds(em)).find(({ name }) => name === feed);
    const last = stored?.cursor as ExploitationCursor | null;
    const { cursor, table } = await syncExploitation(feed, source, last, options.acceptance, options.signal);
    const read = table && { bytes: table.bytes, digest: hash('sha256', table.bytes, 'base64url') };
    const changed = read?.digest === stored?.version ? undefined : read;
    await publishExploitation(em, attempt, cursor, changed);
    return { count: cursor.count, written: changed ? cursor.count : 0, skipped: 0 };
  }
  const sink = await GenerationWriter.begin(em, feed, attempt.number);
  const cursor = await syncOsv({ ...options, source, ecosystem: feed, sink, cursor: sink.cursor, now: Date.now() });
  validate?.(cursor, sink.cursor);
  return { ...(await sink.publish(cursor)), skipped: cursor.skipped };
}

/** This is the service's own sync. */
export async function syncFromLocation(
  em: Sql,
  attempt: SyncAttempt,
  location: string,
  onUnreadable: StoreOptions['onUnreadable'],
): Promise<SyncOutcome> {
  const http = new OperatorHttpClient();
  const options = { onUnreadable, acceptance: acceptanceBy('sync', 'service') };
  try {
    return await storeFeed(em, attempt, openSourceOf(attempt.feed, location, http), options);
  } finally {
    await http.close();
  }
}
