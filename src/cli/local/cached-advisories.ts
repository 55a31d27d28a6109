import { idOfPacked, packAdvisory, unpackAdvisory } from '../../core/advisories/advisory.js';
import type { OsvReading } from '../../core/advisories/osv-record.js';
import type { AdvisorySink } from '../../upstream/feeds/osv-sync.js';
import { countBySource, type SourceCounts } from '../../upstream/feeds/source-counts.js';
import { WHOLE_FEED_ROW } from '../../upstream/feeds/advisory-files.js';
import type { Row } from '../../upstream/feeds/table-file.js';

/** Holds one ecosystem's records in memory during a sync. */
export class CachedAdvisories implements AdvisorySink {
  /** When each record was modified. Withdrawn ones are included, or they would be fetched again at every sync. */
  private readonly times: Map<string, number>;
  private parsed?: Map<string, string>;

  constructor(
    private readonly stored: readonly Row[],
    private readonly storedCounts?: SourceCounts,
  ) {
    const times = stored.find(([key]) => key === WHOLE_FEED_ROW)?.[1].toString();
    this.times = new Map(JSON.parse(times ?? '[]') as [string, number][]);
  }

  modifiedTimes(ids: readonly string[]): Promise<ReadonlyMap<string, number>> {
    return Promise.resolve(new Map(ids.filter((id) => this.times.has(id)).map((id) => [id, this.times.get(id) ?? 0])));
  }

  packagesOf(id: string): Promise<readonly string[]> {
    const packed = this.live().get(id);
    return Promise.resolve(packed ? packagesIn(packed) : []);
  }

  write(records: readonly OsvReading[]): Promise<void> {
    for (const record of records) {
      this.times.set(record.id, record.modified);
      if (record.status === 'live') this.live().set(record.id, packAdvisory(record.advisory));
      else this.live().delete(record.id);
    }
    return Promise.resolve();
  }

  keepOnly(ids: ReadonlySet<string>): Promise<void> {
    for (const id of this.live().keys()) if (!ids.has(id) && this.live().delete(id)) this.times.delete(id);
    return Promise.resolve();
  }

  liveCounts(): SourceCounts {
    return (!this.parsed && this.storedCounts) || countBySource(this.live().keys());
  }

  /** Returns undefined when the sync did not touch the records. */
  changed(): { rows: Iterable<Row>; count: number } | undefined {
    if (!this.parsed) return undefined;
    const rows = [...this.parsed.values()].flatMap((packed) => packagesIn(packed).map((name): Row => [name, packed]));
    rows.push([WHOLE_FEED_ROW, JSON.stringify([...this.times])]);
    return { rows, count: this.parsed.size };
  }

  /** Packed advisories by id. */
  private live(): Map<string, string> {
    return (this.parsed ??= new Map(
      this.stored
        .flatMap(([key, value]) => (key === WHOLE_FEED_ROW ? [] : value.toString()))
        .map((packed) => [idOfPacked(packed), packed]),
    ));
  }
}

function packagesIn(packed: string): string[] {
  return unpackAdvisory(packed).affected.map(([name]) => name);
}
