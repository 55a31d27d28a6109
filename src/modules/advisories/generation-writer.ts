import type { Ecosystem } from '../../core/model/ecosystem.js';
import type { AdvisorySink, OsvCursor } from '../../upstream/feeds/osv-sync.js';
import {
  bucketOf,
  idOf,
  isLive,
  modifiedOf,
  type PackedRecord,
  packagesOf,
} from '../../upstream/feeds/packed-records.js';
import { advisorySourceOf, countBySource, type SourceCounts, totalOf } from '../../upstream/feeds/source-counts.js';
import * as buckets from './advisory-bucket.queries.js';
import { MAX_CHANGED_NAMES, recordChange } from './advisory-change.queries.js';
import { publishGeneration, readFeeds, type Sql, takenOver } from './feed.queries.js';

/** A record without a line is removed. */
type Change = readonly [id: string, record?: buckets.StoredRecord];

/** Writes one sync of one ecosystem in short statements, unseen by readers until `publish`. */
export class GenerationWriter implements AdvisorySink {
  readonly keepsDetails = true;
  private written = 0;
  private readonly changedKeys = new Set<string>();

  private constructor(
    private readonly em: Sql,
    private readonly view: Required<buckets.BucketView>,
    /** Where the last good sync ended. */
    readonly cursor: OsvCursor | undefined,
    private readonly counts: SourceCounts,
  ) {}

  /** Takes the generation from `beginAttempt`, and first deletes what failed syncs wrote. */
  static async begin(em: Sql, ecosystem: Ecosystem, generation: number): Promise<GenerationWriter> {
    const view = { ecosystem, ownGeneration: generation };
    await buckets.pruneBuckets(em, view);
    const feed = (await readFeeds(em)).find(({ name }) => name === ecosystem);
    const cursor = (feed?.cursor ?? undefined) as OsvCursor | undefined;
    if (cursor?.counts && totalOf(cursor.counts) === feed?.count) {
      return new GenerationWriter(em, view, cursor, { ...cursor.counts });
    }
    // Counting takes a pass over the table, so it is done only for data that has no counts yet.
    const counts = countBySource([]);
    for await (const lines of feed?.generation ? buckets.readLines(em, view) : []) {
      for (const line of lines.filter(isLive)) counts[advisorySourceOf(line)]++;
    }
    return new GenerationWriter(em, view, cursor, counts);
  }

  async modifiedTimes(ids: readonly string[]): Promise<Map<string, number>> {
    return new Map((await this.linesOf(ids)).map((line) => [idOf(line), modifiedOf(line)]));
  }

  async packagesOf(id: string): Promise<readonly string[]> {
    return (await this.linesOf([id])).flatMap(packagesOf);
  }

  write(records: readonly PackedRecord[]): Promise<void> {
    return this.apply(records.map((record) => [record.id, record]));
  }

  async keepOnly(kept: ReadonlySet<string>): Promise<void> {
    if (!this.cursor) return;
    for await (const lines of buckets.readLines(this.em, this.view)) {
      await this.apply(lines.filter((line) => isLive(line) && !kept.has(idOf(line))).map((line) => [idOf(line)]));
    }
  }

  liveCounts(): SourceCounts {
    return { ...this.counts };
  }

  async publish(cursor: OsvCursor): Promise<{ written: number; count: number }> {
    const { em, view, written } = this;
    const totals = { written, count: totalOf(this.counts) };
    if (written > 0) await recordChange(em, view.ownGeneration, this.changedKeys);
    await publishGeneration(em, { feed: view.ecosystem, number: view.ownGeneration }, cursor, totals);
    if (written > 0) await buckets.pruneBuckets(em, view);
    return totals;
  }

  private async linesOf(ids: readonly string[]): Promise<string[]> {
    const wanted = new Set(ids);
    const found: string[] = [];
    for await (const lines of buckets.readLines(this.em, this.view, ids.map(bucketOf))) {
      found.push(...lines.filter((line) => wanted.has(idOf(line))));
    }
    return found;
  }

  private async apply(changes: readonly Change[]): Promise<void> {
    const byBucket = new Map(changes.map(([id]) => [bucketOf(id), [] as Change[]]));
    for (const change of changes) byBucket.get(bucketOf(change[0]))?.push(change);
    for (const page of buckets.pagesOf(byBucket.keys())) {
      const rows = await buckets.readBucketRows(this.em, this.view, page, 'lines, details');
      const changed = new Map<number, buckets.Bucket>();
      await Promise.all(
        page.map(async (number) => {
          const bucket = await buckets.openBucket(rows.find((row) => row.bucket === number));
          for (const change of byBucket.get(number) ?? []) if (this.change(bucket, change)) changed.set(number, bucket);
        }),
      );
      if (changed.size > 0 && !(await buckets.writeBuckets(this.em, this.view, changed))) throw takenOver();
    }
  }

  /** Returns false when the bucket holds the same already. */
  private change(bucket: buckets.Bucket, [id, record]: Change): boolean {
    const old = bucket.get(id);
    if (old?.line === record?.line && old?.details === record?.details) return false;
    if (record) bucket.set(id, record);
    else bucket.delete(id);
    const [before = '', after = ''] = [old?.line, record?.line];
    this.counts[advisorySourceOf(id)] += Number(isLive(after)) - Number(isLive(before));
    if (this.changedKeys.size <= MAX_CHANGED_NAMES) {
      for (const key of [...packagesOf(before), ...packagesOf(after)]) this.changedKeys.add(key);
    }
    this.written++;
    return true;
  }
}
