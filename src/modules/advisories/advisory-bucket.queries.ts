import { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import type { Ecosystem } from '../../core/model/ecosystem.js';
import {
  advisoryOf,
  BUCKET_COUNT,
  bucketOf,
  idOf,
  isLive,
  type PackedRecord,
} from '../../upstream/feeds/packed-records.js';
import { IS_LATEST_GENERATION, type Sql } from './feed.queries.js';

/** The embedded database runs one statement at a time, so each is kept to milliseconds. */
const BUCKETS_PER_PAGE = 32;
/** The database reads one page while another is unpacked. */
const PAGES_AT_ONCE = 2;
const PUBLISHED = '(select generation from advisory_feed feed where feed.ecosystem = stored.ecosystem)';
const EVERY_BUCKET = Array.from({ length: BUCKET_COUNT }, (_, bucket) => bucket);

export type StoredRecord = Pick<PackedRecord, 'line' | 'details'>;
/** A bucket's records by id. */
export type Bucket = Map<string, StoredRecord>;

/** Readers see what is published. A sync also sees its own generation. */
export interface BucketView {
  readonly ecosystem: Ecosystem;
  readonly ownGeneration?: number;
}

export interface BucketRow {
  readonly bucket: number;
  readonly lines: Buffer;
  readonly details?: Buffer;
}

export function pagesOf(buckets: Iterable<number> = EVERY_BUCKET): number[][] {
  const all = [...new Set(buckets)];
  const starts = Array.from({ length: Math.ceil(all.length / BUCKETS_PER_PAGE) }, (_, page) => page * BUCKETS_PER_PAGE);
  return starts.map((start) => all.slice(start, start + BUCKETS_PER_PAGE));
}

/** A bucket that was never written is left out. */
export function readBucketRows(
  em: Sql,
  { ecosystem, ownGeneration = 0 }: BucketView,
  buckets: readonly number[],
  columns: 'lines' | 'lines, details' = 'lines',
): Promise<BucketRow[]> {
  return em.execute(
    `select distinct on (bucket) bucket, ${columns} from advisory_bucket as stored
     where ecosystem = ? and bucket in (?) and (generation <= ${PUBLISHED} or generation = ?)
     order by bucket, generation desc`,
    [ecosystem, buckets, ownGeneration],
  );
}

/** Yields the lines of these buckets, or of all, a page at a time. */
export async function* readLines(em: Sql, view: BucketView, buckets?: Iterable<number>): AsyncGenerator<string[]> {
  const read = async (page: readonly number[]): Promise<string[]> =>
    unzipLines(Buffer.concat((await readBucketRows(em, view, page)).map(({ lines }) => lines)));
  for await (const lines of Readable.from(pagesOf(buckets)).map(read, { concurrency: PAGES_AT_ONCE }))
    yield lines as string[];
}

export async function openBucket(row: BucketRow | undefined): Promise<Bucket> {
  const [lines, details] = await Promise.all([unzipLines(row?.lines), unzipLines(row?.details)]);
  return new Map(lines.map((line, index) => [idOf(line), { line, details: details[index] ?? '' }]));
}

/** Returns false, and writes nothing, when a later generation has begun. */
export async function writeBuckets(
  em: Sql,
  { ecosystem, ownGeneration }: Required<BucketView>,
  buckets: ReadonlyMap<number, Bucket>,
): Promise<boolean> {
  const rows = [...buckets].map(async ([bucket, records]) => {
    const all = [...records.values()];
    const aliases = all.flatMap(({ line }) => (isLive(line) ? advisoryOf(line).aliases : []));
    const [lines, details] = await Promise.all([
      zipLines(all.map((record) => record.line)),
      zipLines(all.map((record) => record.details)),
    ]);
    return { bucket, lines, details, aliases };
  });
  const { affectedRows } = await em.execute<{ affectedRows: number }>(
    `insert into advisory_bucket (ecosystem, bucket, generation, lines, details, aliases)
     select ?, bucket, ?, decode(lines, 'base64'), decode(details, 'base64'), aliases
     from jsonb_to_recordset(?) as given (bucket int, lines text, details text, aliases text[])
     where ${IS_LATEST_GENERATION}
     on conflict (ecosystem, bucket, generation) do update
     set lines = excluded.lines, details = excluded.details, aliases = excluded.aliases`,
    [ecosystem, ownGeneration, JSON.stringify(await Promise.all(rows)), ownGeneration],
    'run',
  );
  return affectedRows > 0;
}

/** Deletes what later rows have replaced, and what syncs before this generation left unfinished. */
export async function pruneBuckets(em: Sql, { ecosystem, ownGeneration }: Required<BucketView>): Promise<void> {
  await em.execute(
    `delete from advisory_bucket as stored
     where ecosystem = ? and generation < ? and (generation > ${PUBLISHED} or exists (
       select from advisory_bucket as later
       where (later.ecosystem, later.bucket) = (stored.ecosystem, stored.bucket)
         and later.generation > stored.generation and later.generation <= ${PUBLISHED}))`,
    [ecosystem, ownGeneration],
  );
}

/** Returns the published live records that have one of these as their id or an alias. */
export async function recordsNamed(em: Sql, ecosystem: Ecosystem, ids: readonly string[]): Promise<StoredRecord[]> {
  const aliased = await em.execute<{ bucket: number }[]>(
    'select bucket from advisory_bucket where ecosystem = ? and aliases && array[?]',
    [ecosystem, ids],
  );
  const isAsked = (id: string): boolean => ids.includes(id);
  const found: StoredRecord[] = [];
  for (const page of pagesOf([...ids.map(bucketOf), ...aliased.map(({ bucket }) => bucket)])) {
    for (const row of await readBucketRows(em, { ecosystem }, page, 'lines, details')) {
      for (const [id, record] of await openBucket(row)) {
        if (isLive(record.line) && (isAsked(id) || advisoryOf(record.line).aliases.some(isAsked))) found.push(record);
      }
    }
  }
  return found.sort((a, b) => (a.line < b.line ? -1 : 1));
}

async function zipLines(lines: readonly string[]): Promise<string> {
  return (await promisify(gzip)([...lines, ''].join('\n'), { level: 3 })).toString('base64');
}

/** Several gzip files that are joined are one gzip file. */
async function unzipLines(zipped: Buffer | undefined): Promise<string[]> {
  if (!zipped?.length) return [];
  return (await promisify(gunzip)(zipped, { chunkSize: 1 << 18 })).toString().split('\n').slice(0, -1);
}
