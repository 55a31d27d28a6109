import { Readable } from 'node:stream';
import type { ExploitationFeedName } from '../../core/advisories/exploitation.js';
import type { Ecosystem } from '../../core/model/ecosystem.js';
import { Failure, messageOf } from '../../core/model/errors.js';
import { NO_PACKAGE } from '../../upstream/feeds/advisory-files.js';
import { type ExploitationCursor, syncExploitation } from '../../upstream/feeds/exploitation-sync.js';
import { type Downloader, type FeedSource, openSourceOf } from '../../upstream/feeds/feed-source.js';
import { type FeedName, isExploitation, labelOf, locationOf } from '../../upstream/feeds/feeds.js';
import { type OsvCursor, syncOsv } from '../../upstream/feeds/osv-sync.js';
import { type Acceptance, acceptanceBy } from '../../upstream/feeds/shrinkage.js';
import { totalOf } from '../../upstream/feeds/source-counts.js';
import { DamagedTable, type Row, writeTable } from '../../upstream/feeds/table-file.js';
import { OperatorHttpClient } from '../../upstream/http/operator-http-client.js';
import { Progress } from '../progress.js';
import { say } from '../terminal.js';
import { CachedAdvisories } from './cached-advisories.js';
import { type FeedHeader, feedPath, openFeed, originOf } from './cached-feed.js';
import type { LocalSettings } from './local-settings.js';

const MAX_SHOWN_RECORDS = 5;

interface Contents {
  readonly header?: FeedHeader;
  readonly rows: readonly Row[];
}

interface Synced {
  readonly cursor: OsvCursor | ExploitationCursor;
  readonly count: number;
  readonly rows: Iterable<Row>;
}

/**
 * Syncs one feed, from its setting unless a source is given. A failure of the feed keeps what was cached, and is in the
 * header; one of the disk is thrown. Call it under the cache's lock.
 */
export async function syncFeed(
  settings: LocalSettings,
  name: FeedName,
  given?: FeedSource,
  force = false,
): Promise<FeedHeader> {
  const location = given ? '' : (locationOf(settings, name) ?? '');
  const origin = originOf(name, location);
  const acceptance = acceptanceBy(given ? 'import' : 'sync', 'cache', force);
  const cached = contentsOf(settings, name);
  const progress = new Progress(`Syncing the ${labelOf(name)}`);
  const http = new OperatorHttpClient();
  let { rows }: { rows: Iterable<Row> } = cached;
  let loaded = cached.header?.loaded;
  let error: string | null = null;
  try {
    const source = given ?? openSourceOf(name, location, withProgress(http, progress));
    const synced = await (isExploitation(name)
      ? syncTable(name, source, cached, acceptance)
      : syncRecords(name, source, cached, acceptance, progress));
    rows = synced.rows;
    loaded = { cursor: synced.cursor, count: synced.count, syncedAt: Date.now() };
  } catch (cause) {
    error = cause instanceof Failure ? cause.message : `The sync failed: ${messageOf(cause)}.`;
  } finally {
    await http.close();
    progress.finish();
  }
  const failures = error === null ? 0 : (cached.header?.attempt.failures ?? 0) + 1;
  const header = { loaded, attempt: { origin, endedAt: Date.now(), failures, error } };
  // A refused import says nothing about the data that is cached.
  if (!given || error === null) writeTable(feedPath(settings, name), header, rows);
  return header;
}

/** One line on how a sync ended. */
export function describeSync(name: FeedName, { loaded, attempt }: FeedHeader): string {
  const label = labelOf(name);
  if (attempt.error === null) return `${label}: ${loaded?.count.toLocaleString('en')} records`;
  const kept = loaded ? `The copy of ${new Date(loaded.syncedAt).toISOString().slice(0, 10)} stays in use.` : '';
  return `${label}: not synced. ${attempt.error} ${kept}`.trimEnd();
}

/** A damaged file counts as none, so that the sync starts afresh. */
function contentsOf(settings: LocalSettings, name: FeedName): Contents {
  const feed = openFeed(settings, name);
  try {
    return { header: feed?.header, rows: [...(feed?.rows() ?? [])] };
  } catch (error) {
    if (error instanceof DamagedTable) return { rows: [] };
    throw error;
  } finally {
    feed?.close();
  }
}

async function syncRecords(
  ecosystem: Ecosystem,
  source: FeedSource,
  cached: Contents,
  acceptance: Acceptance,
  bar: Progress,
): Promise<Synced> {
  const sink = new CachedAdvisories(cached.rows);
  let unreadable = 0;
  const cursor = await syncOsv({
    source,
    ecosystem,
    sink,
    cursor: cached.header?.loaded?.cursor as OsvCursor | undefined,
    acceptance,
    now: Date.now(),
    onProgress: (done, total) => bar.update(done / total, `${done} of ${total} records`),
    onUnreadable: ({ id, reason }) => {
      if (++unreadable <= MAX_SHOWN_RECORDS) say(`Skipped the unreadable advisory ${id}: ${reason}`);
    },
  });
  return { cursor, rows: sink.rows(), count: totalOf(cursor.counts) };
}

async function syncTable(
  name: ExploitationFeedName,
  source: FeedSource,
  cached: Contents,
  acceptance: Acceptance,
): Promise<Synced> {
  const last = cached.header?.loaded?.cursor as ExploitationCursor | undefined;
  const { cursor, table } = await syncExploitation(name, source, last, acceptance);
  return { cursor, count: cursor.count, rows: table ? [[NO_PACKAGE, Buffer.from(table.bytes)]] : cached.rows };
}

/** Shows downloads on the bar. */
function withProgress(http: Downloader, bar: Progress): Downloader {
  return {
    async stream(address, options) {
      const response = await http.stream(address, options);
      const total = response.headers['content-encoding'] ? NaN : Number(response.headers['content-length']);
      async function* counted(): AsyncGenerator<Buffer> {
        let done = 0;
        for await (const chunk of response.body as AsyncIterable<Buffer>) {
          done += chunk.length;
          bar.update(done / total, `${(done / 1e6).toFixed(1)} MB downloaded`);
          yield chunk;
        }
      }
      const body = Readable.from(counted(), { objectMode: false }).once('close', () => response.body.destroy());
      return { ...response, body };
    },
  };
}
