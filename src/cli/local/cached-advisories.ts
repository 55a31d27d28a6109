import { rowsOfLines } from '../../upstream/feeds/advisory-files.js';
import type { AdvisorySink } from '../../upstream/feeds/osv-sync.js';
import { idOf, isLive, modifiedOf, type PackedRecord, packagesOf } from '../../upstream/feeds/packed-records.js';
import { countBySource, type SourceCounts } from '../../upstream/feeds/source-counts.js';
import type { Row } from '../../upstream/feeds/table-file.js';

/** Holds one ecosystem's records in memory during a sync. */
export class CachedAdvisories implements AdvisorySink {
  readonly keepsDetails = false;
  private readonly lines = new Map<string, string>();

  constructor(stored: readonly Row[]) {
    for (const [, value] of stored) {
      const line = value.toString();
      this.lines.set(idOf(line), line);
    }
  }

  modifiedTimes(ids: readonly string[]): Promise<ReadonlyMap<string, number>> {
    const lines = ids.flatMap((id) => this.lines.get(id) ?? []);
    return Promise.resolve(new Map(lines.map((line) => [idOf(line), modifiedOf(line)])));
  }

  packagesOf(id: string): Promise<readonly string[]> {
    return Promise.resolve(packagesOf(this.lines.get(id) ?? ''));
  }

  write(records: readonly PackedRecord[]): Promise<void> {
    for (const { id, line } of records) this.lines.set(id, line);
    return Promise.resolve();
  }

  keepOnly(ids: ReadonlySet<string>): Promise<void> {
    for (const [id, line] of this.lines) if (!ids.has(id) && isLive(line)) this.lines.delete(id);
    return Promise.resolve();
  }

  liveCounts(): SourceCounts {
    return countBySource([...this.lines.values()].filter(isLive));
  }

  rows(): Iterable<Row> {
    return rowsOfLines(this.lines.values());
  }
}
