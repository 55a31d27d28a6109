import { AdvisoryIndex } from '../../core/advisories/advisory-index.js';
import { CveTable } from '../../core/advisories/cve-table.js';
import type { ExploitationFeedName } from '../../core/advisories/exploitation.js';
import { createSnapshot, type FeedState, type Freshness, type Snapshot } from '../../core/advisories/snapshot.js';
import type { Ecosystem } from '../../core/model/ecosystem.js';
import { DEFINITIONS } from '../../core/ecosystems/index.js';
import { FEED_NAMES, type FeedName, isExploitation } from './feeds.js';
import type { OsvCursor } from './osv-sync.js';
import { advisoryOf, packagesOf } from './packed-records.js';
import { DamagedTable, type Row, TableFile } from './table-file.js';
import { unreadableByPackage } from './unreadable-records.js';

/**
 * Each feed is one table. An ecosystem's table has a row for each advisory and package that it affects, with the
 * package's name key and the record's line. This key, which no package has, is for the lines of records that are not
 * live. KEV and EPSS each have one row under it, which holds a `CveTable`.
 */
export const NO_PACKAGE = '';

export function* rowsOfLines(lines: Iterable<string>): Generator<Row> {
  for (const line of lines) {
    const keys = packagesOf(line);
    if (keys.length === 0) yield [NO_PACKAGE, line];
    for (const key of keys) yield [key, line];
  }
}

export interface FeedFile {
  /** Why the last sync failed. */
  readonly error: string | null;
  /** What the last good sync left. The last three fields are only for an ecosystem. */
  readonly loaded?: {
    /** The file at this path never changes. */
    readonly path: string;
    /** Milliseconds since 1970. */
    readonly syncedAt: number;
    readonly count: number;
  } & Partial<Pick<OsvCursor, 'newestAt' | 'skipped' | 'unreadable'>>;
}

/** Says where a snapshot's data is. It is small and plain, so that it can be sent to a worker with each job. */
export interface AdvisoryFiles extends Omit<Freshness, 'now'> {
  /** KEV and EPSS are left out when they have neither a source nor data. */
  readonly feeds: Readonly<Partial<Record<FeedName, FeedFile>>>;
}

export interface ReaderOptions {
  /** Opens a feed's table. The reader closes it. */
  readonly open?: (path: string) => TableFile | undefined;
  /** How long a replaced file stays open, for snapshots that are still in use. By default it is closed at once. */
  readonly closeDelayMs?: number;
  /** Gives the error to throw in place of a `DamagedTable` when an advisory is read. */
  readonly onDamage?: (error: DamagedTable) => Error;
}

interface OpenFeed {
  readonly table: TableFile;
  readonly data: AdvisoryIndex | CveTable;
}

/** Makes snapshots from files, and keeps the files and their parsed rows from one snapshot to the next. */
export class AdvisoryReader {
  private readonly opened = new Map<FeedName, OpenFeed>();

  constructor(private readonly options: ReaderOptions = {}) {}

  /** Both this and the snapshot's methods throw a `DamagedTable` when a file is missing or damaged. */
  snapshot({ feeds, ...freshness }: AdvisoryFiles): Snapshot {
    const ecosystems: Partial<Record<Ecosystem, FeedState>> = {};
    const tables: Partial<Record<ExploitationFeedName, CveTable>> = {};
    const statuses = [];
    for (const name of FEED_NAMES) {
      const { error = null, loaded } = feeds[name] ?? {};
      const data = this.dataOf(name, loaded?.path);
      if (isExploitation(name)) {
        if (data instanceof CveTable) tables[name] = data;
        const syncedAt = loaded ? new Date(loaded.syncedAt).toISOString() : null;
        if (feeds[name]) statuses.push({ name, syncedAt, error });
      } else if (loaded && data instanceof AdvisoryIndex) {
        const { count, syncedAt, newestAt = null, skipped = 0 } = loaded;
        const unreadable = unreadableByPackage(loaded.unreadable);
        ecosystems[name] = { error, loaded: { index: data, count, syncedAt, newestAt, skipped, unreadable } };
      } else ecosystems[name] = { error };
    }
    return createSnapshot(DEFINITIONS, ecosystems, { ...freshness, now: Date.now() }, { tables, feeds: statuses });
  }

  close(): void {
    for (const { table } of this.opened.values()) table.close();
    this.opened.clear();
  }

  private dataOf(name: FeedName, path: string | undefined): OpenFeed['data'] | undefined {
    const former = this.opened.get(name);
    if (former?.table.path === path) return former?.data;
    if (path === undefined) this.opened.delete(name);
    else this.opened.set(name, this.open(name, path));
    if (former && this.options.closeDelayMs) setTimeout(() => former.table.close(), this.options.closeDelayMs).unref();
    else former?.table.close();
    return this.opened.get(name)?.data;
  }

  private open(name: FeedName, path: string): OpenFeed {
    const table = (this.options.open ?? TableFile.open)(path);
    if (!table) throw new DamagedTable(path);
    if (!isExploitation(name)) {
      const index = new AdvisoryIndex(DEFINITIONS[name], (key) =>
        this.rowsOf(table, key).map((row) => advisoryOf(String(row))),
      );
      return { table, data: index };
    }
    try {
      const [bytes] = table.get(NO_PACKAGE);
      if (!bytes) throw new DamagedTable(path);
      return { table, data: new CveTable(bytes) };
    } finally {
      table.close();
    }
  }

  private rowsOf(table: TableFile, key: string): Buffer[] {
    try {
      return key === NO_PACKAGE ? [] : table.get(key);
    } catch (error) {
      throw (error instanceof DamagedTable && this.options.onDamage?.(error)) || error;
    }
  }
}
