import type { EntityManager } from '@mikro-orm/postgresql';
import type { ExploitationFeedName } from '../../core/advisories/exploitation.js';
import type { Ecosystem } from '../../core/model/ecosystem.js';
import { type ExploitationUpdate, syncExploitation } from '../../upstream/feeds/exploitation-sync.js';
import { describeFeedFailure, type FeedSource } from '../../upstream/feeds/feed-source.js';
import { type OsvCursor, type OsvSyncOptions, syncOsv } from '../../upstream/feeds/osv-sync.js';
import type { Acceptance } from '../../upstream/feeds/shrinkage.js';
import { beginAttempt, failAttempt, publishAttempt } from './exploitation-feed.queries.js';
import { claimLost, GenerationWriter } from './generation-writer.js';

export interface StoreOsvOptions extends Pick<OsvSyncOptions, 'acceptance' | 'onUnreadable' | 'onProgress'> {
  readonly signal: AbortSignal;
  /** Throws to refuse what was read. */
  readonly vet?: (read: OsvCursor, held: OsvCursor | undefined) => void;
}

export interface StoredOsv {
  readonly written: number;
  readonly liveCount: number;
  readonly cursor: OsvCursor;
}

/** Syncs one ecosystem into the database. A failure is recorded on the feed and thrown, and changes no advisory. */
export async function storeOsv(
  em: EntityManager,
  source: FeedSource,
  ecosystem: Ecosystem,
  { signal, vet, ...options }: StoreOsvOptions,
): Promise<StoredOsv> {
  signal.throwIfAborted();
  const sink = await GenerationWriter.begin(em, ecosystem, signal);
  try {
    const held = sink.cursor;
    const cursor = await syncOsv({ source, ecosystem, sink, cursor: held, now: Date.now(), signal, ...options });
    vet?.(cursor, held);
    return { ...(await sink.publish(cursor)), cursor };
  } catch (error) {
    signal.throwIfAborted();
    await sink.fail(describeFeedFailure(error));
    throw error;
  }
}

/** The same for KEV or EPSS. */
export async function storeExploitation(
  em: EntityManager,
  source: FeedSource,
  feed: ExploitationFeedName,
  acceptance: Acceptance,
  signal: AbortSignal,
): Promise<ExploitationUpdate> {
  const attempt = await beginAttempt(em, feed);
  try {
    const update = await syncExploitation(feed, source, attempt.cursor, acceptance, signal);
    if (!(await publishAttempt(em, attempt, update))) throw claimLost();
    return update;
  } catch (error) {
    signal.throwIfAborted();
    await failAttempt(em, attempt, describeFeedFailure(error));
    throw error;
  }
}
