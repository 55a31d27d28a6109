import type { EntityManager } from '@mikro-orm/postgresql';
import type { ExploitationFeedName } from '../../core/advisories/exploitation.js';
import { Failure } from '../../core/model/errors.js';
import type { Condition } from '../../platform/jobs/poller.js';
import type { ExploitationCursor } from '../../upstream/feeds/exploitation-sync.js';
import { describeFeedFailure } from '../../upstream/feeds/feed-source.js';
import { type FeedName, isExploitation, type LastAttempt } from '../../upstream/feeds/feeds.js';
import type { OsvCursor } from '../../upstream/feeds/osv-sync.js';

/** The feed process has no more of an entity manager than this. */
export type Sql = Pick<EntityManager, 'execute'>;

/** This holds only while no later generation has begun, and makes one that begins wait for the statement. */
export const IS_LATEST_GENERATION = 'exists (select from advisory_claim where generation = ? for share)';

/** A row of either feed table. Times are milliseconds since 1970. */
export interface StoredFeed extends LastAttempt {
  readonly name: FeedName;
  /** It is 0 for KEV and EPSS. */
  readonly generation: number;
  /** Tells the feed's data from any other, even in another database. It is null until there is any. */
  readonly version: string | null;
  readonly count: number;
  readonly cursor: OsvCursor | ExploitationCursor | null;
  readonly syncedAt: number | null;
  readonly error: string | null;
}

/** One sync of one feed. It may write only until a later one begins. */
export interface SyncAttempt {
  readonly feed: FeedName;
  /** For an ecosystem, this is the generation that the sync writes. */
  readonly number: number;
}

export function readFeeds(em: Sql): Promise<StoredFeed[]> {
  const shared = `cursor, failures, error, (extract(epoch from synced_at) * 1000)::float8 as "syncedAt",
                  (extract(epoch from ended_at) * 1000)::float8 as "endedAt"`;
  return em.execute(
    `select ecosystem as name, generation, case when generation > 0 then version::text end as version,
            live_count as count, ${shared}
     from advisory_feed
     union all select name, 0, digest, coalesce((cursor ->> 'count')::int, 0), ${shared} from exploitation_feed`,
  );
}

/**
 * Gives each feed with what `read` makes of its data. That can take many statements, between which a sync may end, so
 * a feed is read again until its version has stayed the same throughout.
 */
export async function readSteadily<Content>(
  em: Sql,
  read: (feed: StoredFeed) => Promise<Content>,
): Promise<(StoredFeed & { readonly content?: Content })[]> {
  const held = new Map<FeedName, { version: string | null; content: Content }>();
  for (;;) {
    const feeds = await readFeeds(em);
    const changed = feeds.filter(({ name, version }) => version !== null && version !== held.get(name)?.version);
    if (changed.length === 0) return feeds.map((feed) => ({ ...feed, content: held.get(feed.name)?.content }));
    for (const feed of changed) held.set(feed.name, { version: feed.version, content: await read(feed) });
  }
}

/** Gives the bytes of the feed's `CveTable`. */
export async function readExploitation(em: Sql, name: ExploitationFeedName): Promise<Buffer> {
  const [row] = await em.execute<{ content: Buffer | null }[]>('select content from exploitation_feed where name = ?', [
    name,
  ]);
  if (!row?.content) throw new Error(`The stored ${name} feed has no content.`);
  return row.content;
}

const FEEDS_DIGEST = `(
  select encode(sha256(convert_to(coalesce(string_agg(state, '' order by state), ''), 'utf8')), 'hex') from (
    select feed::text from advisory_feed feed
    union all select (name, digest, cursor, synced_at, ended_at, failures, error)::text from exploitation_feed) feeds (state))`;

/** The digest changes with anything that `readFeeds` gives. Read it first, so that no change in between is missed. */
export async function readFeedsDigest(em: Sql): Promise<string> {
  const [{ digest }] = await em.execute<[{ digest: string }]>(`select ${FEEDS_DIGEST} as digest`);
  return digest;
}

export function feedsDifferFrom(digest: string): Condition {
  return { sql: `${FEEDS_DIGEST} <> ?`, values: [digest] };
}

export function publishedGeneration(feeds: readonly StoredFeed[]): number {
  return Math.max(0, ...feeds.map(({ generation }) => generation));
}

export async function beginAttempt(em: Sql, feed: FeedName): Promise<SyncAttempt> {
  const restart = `ended_at = null,
    error = case when feed.ended_at is null then 'The last sync was interrupted.' else feed.error end`;
  const [{ number }] = await em.execute<[{ number: number }]>(
    isExploitation(feed)
      ? `insert into exploitation_feed as feed (name) values (?)
         on conflict (name) do update set attempt = feed.attempt + 1, ${restart} returning attempt as number`
      : `with latest as (
           insert into advisory_claim as latest (id, generation) values (1, 1)
           on conflict (id) do update set generation = latest.generation + 1 returning generation)
         insert into advisory_feed as feed (ecosystem) select ? from latest
         on conflict (ecosystem) do update set ${restart} returning (select generation from latest) as number`,
    [feed],
  );
  return { feed, number };
}

/** Makes a generation's buckets take effect, all at once. */
export function publishGeneration(
  em: Sql,
  attempt: SyncAttempt,
  cursor: OsvCursor,
  { written, count }: { readonly written: number; readonly count: number },
): Promise<void> {
  if (written === 0) return recordSuccess(em, attempt, cursor, 'live_count = ?', [count]);
  const columns = 'generation = ?, version = gen_random_uuid(), live_count = ?';
  return recordSuccess(em, attempt, cursor, columns, [attempt.number, count]);
}

/** Without `changed`, the stored content stays. */
export function publishExploitation(
  em: Sql,
  attempt: SyncAttempt,
  cursor: ExploitationCursor,
  changed?: { readonly bytes: Uint8Array; readonly digest: string },
): Promise<void> {
  const values = changed ? [Buffer.from(changed.bytes).toString('base64'), changed.digest] : [null, null];
  const columns = "content = coalesce(decode(?, 'base64'), content), digest = coalesce(?, digest)";
  return recordSuccess(em, attempt, cursor, columns, values);
}

/** Runs one sync of a feed. A failure is recorded on the feed, and thrown. */
export async function withAttempt<Result>(
  em: Sql,
  feed: FeedName,
  signal: AbortSignal,
  sync: (attempt: SyncAttempt) => Promise<Result>,
): Promise<Result> {
  signal.throwIfAborted();
  const attempt = await beginAttempt(em, feed);
  try {
    return await sync(attempt);
  } catch (error) {
    signal.throwIfAborted();
    const values = [new Date(), describeFeedFailure(error)];
    await endAttempt(em, attempt, 'ended_at = ?, failures = failures + 1, error = ?', values);
    throw error;
  }
}

export function takenOver(): Failure {
  return new Failure('conflict', 'Another process took over the sync.');
}

async function recordSuccess(
  em: Sql,
  attempt: SyncAttempt,
  cursor: unknown,
  columns: string,
  values: readonly unknown[],
): Promise<void> {
  const now = new Date();
  const all = `${columns}, cursor = ?, synced_at = ?, ended_at = ?, failures = 0, error = null`;
  if (!(await endAttempt(em, attempt, all, [...values, JSON.stringify(cursor), now, now]))) throw takenOver();
}

/** Returns false, and changes nothing, when a later attempt has begun. */
async function endAttempt(
  em: Sql,
  { feed, number }: SyncAttempt,
  columns: string,
  values: readonly unknown[],
): Promise<boolean> {
  const sql = isExploitation(feed)
    ? `update exploitation_feed set ${columns} where name = ? and attempt = ?`
    : `update advisory_feed set ${columns} where ecosystem = ? and ${IS_LATEST_GENERATION}`;
  return (await em.execute<unknown[]>(`${sql} returning 1`, [...values, feed, number])).length > 0;
}
