import { DEFINITIONS } from '../../core/ecosystems/index.js';
import { isAdvisoryId, READER_VERSION } from '../../core/advisories/osv-record.js';
import type { Ecosystem } from '../../core/model/ecosystem.js';
import { Failure } from '../../core/model/errors.js';
import { DAY_MS } from '../../core/model/units.js';
import { UpstreamError } from '../http/upstream-error.js';
import type { FeedSource, LocalCopy } from './feed-source.js';
import { NO_ECOSYSTEM, OsvExport } from './osv-export.js';
import type { ExportedRecord, UnreadableRecord } from './osv-zip.js';
import type { PackedRecord } from './packed-records.js';
import { type Acceptance, nextMark } from './shrinkage.js';
import { ADVISORY_SOURCES, type SourceCounts } from './source-counts.js';
import { type UnreadableList, updateUnreadable } from './unreadable-records.js';

const FULL_PASS_EVERY_MS = DAY_MS;
/** A record can be exported well after the time it carries. */
const OVERLAP_MS = 2 * DAY_MS;
/** Past this, one zip is cheaper than a request for each record. */
const MAX_SINGLE_RECORDS = 1000;
const PARALLEL_REQUESTS = 8;
const BATCH_SIZE = 4000;

/** Where one ecosystem's records go. Nothing written may be served until the sync has returned. */
export interface AdvisorySink {
  /** Whether it stores write-ups and references, which matching does not need. */
  readonly keepsDetails: boolean;
  /** Gives the time at which each record was modified, counting this sync's writes. Unknown ids are left out. */
  modifiedTimes(ids: readonly string[]): Promise<ReadonlyMap<string, number>>;
  /** The name keys that the stored revision of a record affects. */
  packagesOf(id: string): Promise<readonly string[]>;
  /** No id comes twice in one call. Most records of a full pass are unchanged. */
  write(records: readonly PackedRecord[]): Promise<void>;
  /** Removes every advisory but these. */
  keepOnly(ids: ReadonlySet<string>): Promise<void>;
  /** The counts include this sync's writes. */
  liveCounts(): SourceCounts;
}

/** Store it with the records, and hand it to the next sync. Times are milliseconds since 1970. */
export interface OsvCursor {
  readonly source: string;
  readonly zipStamp: string | null;
  readonly fullPassAt: number;
  /** The newest record's time; 0 when none had one. */
  readonly newestAt: number;
  /** Records that could not be read: those of the last zip, and those fetched singly since. */
  readonly skipped: number;
  /** Those of them whose packages are known. */
  readonly unreadable?: UnreadableList;
  /** How many of the ecosystem's records the last zip held. */
  readonly zipCount?: number;
  /** The live advisories that the sync left. */
  readonly counts?: SourceCounts;
  /** The most that there have been since an operator last accepted fewer. They outlast a change of source. */
  readonly marks?: SourceCounts;
}

export interface OsvSyncOptions {
  readonly source: FeedSource;
  readonly ecosystem: Ecosystem;
  readonly sink: AdvisorySink;
  /** Absent before the first good sync. */
  readonly cursor?: OsvCursor;
  readonly now: number;
  readonly acceptance: Acceptance;
  readonly signal?: AbortSignal;
  readonly onUnreadable?: (record: UnreadableRecord) => void;
  /** Counts the entries of a zip that is being read. */
  readonly onProgress?: (done: number, total: number) => void;
}

/** Brings the sink up to date with one ecosystem's export. When this throws, discard what it wrote. */
export async function syncOsv(options: OsvSyncOptions): Promise<OsvCursor & { readonly counts: SourceCounts }> {
  const { sink, ecosystem, acceptance } = options;
  const before = sink.liveCounts();
  const cursor = await new OsvSync(options).run();
  // What is left is what counts, so a partial zip, mass withdrawal and records that lose their packages are all caught.
  const counts = sink.liveCounts();
  const marks = { ...counts };
  for (const source of ADVISORY_SOURCES) {
    const mark = Math.max(before[source], options.cursor?.marks?.[source] ?? 0);
    const feed = `The ${DEFINITIONS[ecosystem].osvName} export`;
    marks[source] = nextMark({ feed, unit: `${source} advisories`, count: counts[source], mark }, acceptance);
  }
  return { ...cursor, counts, marks };
}

class OsvSync {
  private readonly export: OsvExport;
  private readonly sink: AdvisorySink;
  private readonly sourceKey: string;
  private readonly batch = new Map<string, PackedRecord>();
  private readonly seen = new Set<string>();
  private readonly fetchedSingly = new Set<string>();
  private readonly unreadable = new Map<string, readonly string[]>();
  private newestAt = 0;
  private skipped = 0;

  constructor(private readonly options: OsvSyncOptions) {
    const { source, ecosystem, sink, signal } = options;
    this.export = new OsvExport(source, { ecosystem, withDetails: sink.keepsDetails }, signal);
    this.sink = sink;
    this.sourceKey = `${READER_VERSION}:${source.key}`;
  }

  async run(): Promise<OsvCursor> {
    const { now, source } = this.options;
    const cursor = this.options.cursor?.source === this.sourceKey ? this.options.cursor : undefined;
    // A folder's zip costs nothing to check, and may have been replaced without its change list.
    const zipFirst = !cursor || source.isLocal || Math.abs(now - cursor.fullPassAt) >= FULL_PASS_EVERY_MS;
    if (!zipFirst && (await this.applyChanges(cursor.newestAt)) === 'applied') return this.advance(cursor);

    const zip = await this.export.zipIfChanged(cursor?.zipStamp ?? null);
    if (zip) return this.fullPass(zip, cursor);
    if (!cursor) throw new Error('A zip that was never read cannot be unchanged.');
    if (zipFirst) await this.applyChanges(cursor.newestAt);
    return this.advance({ ...cursor, fullPassAt: now });
  }

  private advance(cursor: OsvCursor): OsvCursor {
    // An unreadable record is fetched again while it is in the overlap, so adding would count it every time.
    const skipped = Math.max(cursor.skipped, this.skipped);
    const unreadable = updateUnreadable(cursor.unreadable ?? [], this.fetchedSingly, this.unreadable);
    return { ...cursor, newestAt: Math.max(cursor.newestAt, this.newestAt), skipped, unreadable };
  }

  private async fullPass({ handle, stamp }: LocalCopy, previous: OsvCursor | undefined): Promise<OsvCursor> {
    const counts = { live: 0, withdrawn: 0, unrelated: 0, unreadable: 0 };
    try {
      for await (const records of this.export.recordsIn(handle, this.options.onProgress)) {
        for (const { status } of records) counts[status]++;
        await this.accept(records);
      }
    } finally {
      await handle.close();
    }
    // Withdrawals alone can update data that is stored, but cannot stand in for a first load.
    if (counts.live === 0 && (counts.withdrawn === 0 || !this.options.cursor)) {
      throw new Failure('bad-upstream', `${this.export.zipPath} holds no usable advisory.`);
    }
    const zipCount = counts.live + counts.withdrawn + counts.unreadable;
    await this.flush();
    if (previous) await this.catchUp(previous.newestAt);
    await this.sink.keepOnly(this.seen);
    const { sourceKey: source, newestAt, skipped } = this;
    const unreadable = updateUnreadable([], this.fetchedSingly, this.unreadable);
    return { source, zipStamp: stamp, zipCount, fullPassAt: this.options.now, newestAt, skipped, unreadable };
  }

  /** The zip can be older than records already fetched singly, and must not undo them. */
  private async catchUp(storedUntil: number): Promise<void> {
    const isBehind = this.newestAt < storedUntil;
    const outcome = await this.applyChanges(this.newestAt).catch((error: unknown) => {
      // A broken change list must not hold back a zip that is ahead of everything stored.
      if (isBehind || !(error instanceof UpstreamError)) throw error;
    });
    if (isBehind && outcome === 'too-many') {
      throw new Failure('bad-upstream', `${this.export.zipPath} is far behind its modified_id.csv.`);
    }
  }

  /** Writes nothing unless every listed change could be fetched. */
  private async applyChanges(newestAt: number): Promise<'applied' | 'unavailable' | 'too-many'> {
    const since = newestAt - OVERLAP_MS;
    const { folder } = this.export;
    const listed = await this.export.modifiedSince(folder, since);
    if (!listed) return 'unavailable';
    for (const id of listed.keys()) this.seen.add(id);
    const emptied = (await this.export.modifiedSince(NO_ECOSYSTEM, since)) ?? new Map<string, number>();
    const changes = [
      ...(await this.newerThanStored(listed, -Infinity)).map((id) => ({ folder, id })),
      ...(await this.newerThanStored(emptied, Infinity)).map((id) => ({ folder: NO_ECOSYSTEM, id })),
    ];
    if (changes.length > MAX_SINGLE_RECORDS) return 'too-many';

    const records: ExportedRecord[] = [];
    for (let start = 0; start < changes.length; start += PARALLEL_REQUESTS) {
      const wave = changes.slice(start, start + PARALLEL_REQUESTS);
      const fetched = await Promise.all(wave.map((change) => this.export.record(change.folder, change.id)));
      if (!fetched.every((record) => record !== undefined)) return 'unavailable';
      records.push(...fetched);
    }
    // A record can be in both folders; the later revision wins.
    const timeOf = (record: ExportedRecord): number => (record.status === 'unreadable' ? 0 : record.modified);
    for (const { id } of records) this.fetchedSingly.add(id);
    await this.accept(records.sort((a, b) => timeOf(a) - timeOf(b)));
    await this.flush();
    return 'applied';
  }

  private async newerThanStored(times: ReadonlyMap<string, number>, whenNotStored: number): Promise<string[]> {
    const rows = [...times];
    const newer: string[] = [];
    for (let start = 0; start < rows.length && newer.length <= MAX_SINGLE_RECORDS; start += BATCH_SIZE) {
      const page = rows.slice(start, start + BATCH_SIZE);
      const stored = await this.sink.modifiedTimes(page.map(([id]) => id));
      newer.push(...page.filter(([id, time]) => time > (stored.get(id) ?? whenNotStored)).map(([id]) => id));
    }
    return newer;
  }

  private async accept(records: readonly ExportedRecord[]): Promise<void> {
    for (const record of records) {
      // An unreadable record counts as seen, so that its last good revision stays.
      this.seen.add(record.id);
      if (record.status === 'unreadable') {
        this.skipped++;
        this.unreadable.set(record.id, [...new Set([...record.packages, ...(await this.storedPackages(record.id))])]);
        this.options.onUnreadable?.(record);
        continue;
      }
      this.unreadable.delete(record.id);
      // A date in the future would make the data look fresh for ever, and put the cursor past every change.
      if (record.modified <= this.options.now + DAY_MS) this.newestAt = Math.max(this.newestAt, record.modified);
      this.batch.set(record.id, record);
    }
    if (this.batch.size >= BATCH_SIZE) await this.flush();
  }

  private async storedPackages(id: string): Promise<readonly string[]> {
    return this.options.cursor && isAdvisoryId(id) ? this.sink.packagesOf(id) : [];
  }

  private async flush(): Promise<void> {
    if (this.batch.size > 0) await this.sink.write([...this.batch.values()]);
    this.batch.clear();
  }
}
