import { hash } from 'node:crypto';
import type { EntityManager } from '@mikro-orm/postgresql';
import { packAdvisory } from '../../core/advisories/advisory.js';
import type { OsvReading } from '../../core/advisories/osv-record.js';
import type { Ecosystem } from '../../core/model/ecosystem.js';
import type { AdvisorySink, OsvCursor } from '../../upstream/feeds/osv-sync.js';
import { advisorySourceOf, countBySource, type SourceCounts, totalOf } from '../../upstream/feeds/source-counts.js';
import * as revisions from './advisory-revision.queries.js';
import { publishedGeneration, publishGeneration, readFeeds, takenOver } from './feed.queries.js';

type Content = Omit<revisions.NewRevision, 'formerPackages'>;

const REMOVED = { packed: null, details: null, aliases: [], packages: [] } as const;

/** Writes one sync of one ecosystem in short statements, unseen by readers until `publish`. */
export class GenerationWriter implements AdvisorySink {
  private written = 0;
  private readonly superseded: string[] = [];

  private constructor(
    private readonly em: EntityManager,
    private readonly ecosystem: Ecosystem,
    private readonly generation: number,
    /** Where the last good sync ended. */
    readonly cursor: OsvCursor | undefined,
    private readonly counts: SourceCounts,
  ) {}

  /** Takes the generation from `beginAttempt`, and first deletes what failed syncs wrote. */
  static async begin(
    em: EntityManager,
    ecosystem: Ecosystem,
    generation: number,
    signal: AbortSignal,
  ): Promise<GenerationWriter> {
    const feeds = await readFeeds(em);
    while (await revisions.deleteAbandoned(em, publishedGeneration(feeds), generation)) signal.throwIfAborted();
    const feed = feeds.find(({ name }) => name === ecosystem);
    const cursor = (feed?.cursor ?? undefined) as OsvCursor | undefined;
    // Counting takes a pass over the table, so it is done only for data that has no counts yet.
    const counts =
      cursor?.counts && totalOf(cursor.counts) === feed?.count
        ? cursor.counts
        : countBySource(await revisions.liveIds(em, ecosystem));
    return new GenerationWriter(em, ecosystem, generation, cursor, { ...counts });
  }

  async modifiedTimes(ids: readonly string[]): Promise<Map<string, number>> {
    return new Map([...(await this.stored(ids)).values()].map(({ id, modified }) => [id, modified]));
  }

  async packagesOf(id: string): Promise<readonly string[]> {
    return (await this.stored([id])).get(id)?.packages ?? [];
  }

  async write(records: readonly OsvReading[]): Promise<void> {
    const stored = await this.stored(records.map(({ id }) => id));
    await this.replace(
      stored,
      records.map(contentOf).filter(({ id, digest }) => digest !== stored.get(id)?.digest),
    );
  }

  async keepOnly(kept: ReadonlySet<string>): Promise<void> {
    if (!this.cursor) return;
    for await (const ids of revisions.storedIds(this.em, this.ecosystem)) {
      const stored = await this.stored(ids.filter((id) => !kept.has(id)));
      const vanished = [...stored.values()].filter(({ live }) => live);
      await this.replace(
        stored,
        vanished.map(({ id }) => ({ ...REMOVED, id, modified: null, digest: '' })),
      );
    }
  }

  liveCounts(): SourceCounts {
    return { ...this.counts };
  }

  async publish(cursor: OsvCursor): Promise<{ written: number; count: number }> {
    const { em, ecosystem, generation, written } = this;
    const totals = { written, count: totalOf(this.counts) };
    await publishGeneration(em, { feed: ecosystem, number: generation }, cursor, totals);
    await revisions.deleteSuperseded(em, ecosystem, generation, this.superseded);
    return totals;
  }

  private async stored(ids: readonly string[]): Promise<Map<string, revisions.StoredRevision>> {
    return ids.length > 0 ? revisions.latestRevisions(this.em, this.ecosystem, ids) : new Map();
  }

  private async replace(
    stored: ReadonlyMap<string, revisions.StoredRevision>,
    contents: readonly Content[],
  ): Promise<void> {
    if (contents.length === 0) return;
    const rows = contents.map((content) => {
      const old = stored.get(content.id);
      this.counts[advisorySourceOf(content.id)] += Number(content.packed !== null) - Number(old?.live ?? false);
      if (old && old.generation < this.generation) this.superseded.push(content.id);
      const named = old ? [...old.packages, ...old.formerPackages] : [];
      return { ...content, formerPackages: named.filter((name) => !content.packages.includes(name)) };
    });
    if (!(await revisions.writeRevisions(this.em, this.ecosystem, this.generation, rows))) throw takenOver();
    this.written += rows.length;
  }
}

function contentOf(record: OsvReading): Content {
  const { id, modified } = record;
  if (record.status !== 'live') return { ...REMOVED, id, modified, digest: String(modified) };
  const { aliases, affected } = record.advisory;
  const packed = packAdvisory(record.advisory);
  const details = JSON.stringify(record.details);
  const digest = hash('sha256', `${modified}${packed}${details}`, 'base64url').slice(0, 22);
  return { id, modified, digest, packed, details, aliases, packages: affected.map(([name]) => name) };
}
