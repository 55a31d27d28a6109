import { hash } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import type { EntityManager } from '@mikro-orm/postgresql';
import { syncExploitation } from '../../upstream/feeds/exploitation-sync.js';
import { describeFeedFailure, type FeedSource } from '../../upstream/feeds/feed-source.js';
import { type FeedName, isExploitation } from '../../upstream/feeds/feeds.js';
import { type OsvCursor, type OsvSyncOptions, syncOsv } from '../../upstream/feeds/osv-sync.js';
import { ExploitationFeed } from './feed.entity.js';
import { beginAttempt, publishExploitation, recordFailure } from './feed.queries.js';
import { GenerationWriter } from './generation-writer.js';
import { trySyncLock } from './sync-lock.js';

const RETRY_MS = 500;

export interface StoreOptions extends Pick<OsvSyncOptions, 'acceptance' | 'onUnreadable' | 'onProgress'> {
  readonly signal: AbortSignal;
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

/** Syncs one feed into the database. A failure is recorded on the feed and thrown, and changes none of its data. */
export async function storeFeed(
  em: EntityManager,
  feed: FeedName,
  source: FeedSource,
  { validate, ...options }: StoreOptions,
): Promise<SyncOutcome> {
  const { signal, acceptance } = options;
  signal.throwIfAborted();
  const attempt = await beginAttempt(em, feed);
  try {
    if (isExploitation(feed)) {
      const stored = await em.findOneOrFail(ExploitationFeed, { name: feed }, { disableIdentityMap: true });
      const { cursor, table } = await syncExploitation(feed, source, stored.cursor, acceptance, signal);
      const read = table && { bytes: table.bytes, digest: hash('sha256', table.bytes, 'base64url') };
      const changed = read?.digest === stored.digest ? undefined : read;
      await publishExploitation(em, attempt, cursor, changed);
      return { count: cursor.count, written: changed ? cursor.count : 0, skipped: 0 };
    }
    const sink = await GenerationWriter.begin(em, feed, attempt.number);
    const cursor = await syncOsv({ ...options, source, ecosystem: feed, sink, cursor: sink.cursor, now: Date.now() });
    validate?.(cursor, sink.cursor);
    return { ...(await sink.publish(cursor)), skipped: cursor.skipped };
  } catch (error) {
    signal.throwIfAborted();
    await recordFailure(em, attempt, describeFeedFailure(error));
    throw error;
  }
}

/** Runs a command's syncs after any other command's. They take over from the service, which starts none meanwhile. */
export async function withManualSyncLock<Result>(
  em: EntityManager,
  signal: AbortSignal,
  work: () => Promise<Result>,
): Promise<Result> {
  let release;
  while (!(release = await trySyncLock(em, 'manual'))) await setTimeout(RETRY_MS, undefined, { signal });
  try {
    return await work();
  } finally {
    await release();
  }
}
