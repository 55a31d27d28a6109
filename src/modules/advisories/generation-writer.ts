import { hash } from 'node:crypto';
import type { EntityManager } from '@mikro-orm/postgresql';
import { packAdvisory } from '../../core/advisories/advisory.js';
import type { OsvReading } from '../../core/advisories/osv-record.js';
import type { Ecosystem } from '../../core/model/ecosystem.js';
import { Failure } from '../../core/model/errors.js';
import type { AdvisorySink, OsvCursor } from '../../upstream/feeds/osv-sync.js';
import { advisorySourceOf, countBySource, type SourceCounts, totalOf } from '../../upstream/feeds/source-counts.js';
import { AdvisoryFeed, publishedGeneration } from './advisory-feed.entity.js';
import { claimGeneration, publishGeneration, recordFailure } from './advisory-feed.queries.js';
import * as revisions from './advisory-revision.queries.js';

type Content = Omit<revisions.NewRevision, 'formerPackages'>;

const REMOVED = { packed: null, details: null, aliases: [], packages: [] } as const;

/** Writes one sync of one ecosystem in short statements, unseen by readers until `publish`. */
export class GenerationWriter implements AdvisorySink {
  private written = 0;
  private readonly superseded: string[] = [];

  private constructor(
    private readonly em: EntityManager,
    private readonly feed: AdvisoryFeed,
    private readonly generation: number,
    private readonly counts: SourceCounts,
  ) {}

  static async begin(em: EntityManager, ecosystem: Ecosystem, signal: AbortSignal): Promise<GenerationWriter> {
    const generation = await claimGeneration(em, ecosystem);
    const published = publishedGeneration(await em.findAll(AdvisoryFeed));
    while (await revisions.deleteAbandoned(em, published, generation)) signal.throwIfAborted();
    const feed = await em.findOneOrFail(AdvisoryFeed, { ecosystem });
    const stored = feed.cursor?.counts;
    // Counting takes a pass over the table, so it is done only for data that has no counts yet.
    const counts =
      stored && totalOf(stored) === feed.liveCount ? stored : countBySource(await revisions.liveIds(em, ecosystem));
    return new GenerationWriter(em, feed, generation, { ...counts });
  }

  get cursor(): OsvCursor | undefined {
    return this.feed.cursor ?? undefined;
  }

  async modifiedTimes(ids: readonly string[]): Promise<Map<string, number>> {
    return new Map([...(await this.held(ids)).values()].map(({ id, modified }) => [id, modified]));
  }

  async packagesOf(id: string): Promise<readonly string[]> {
    return (await this.held([id])).get(id)?.packages ?? [];
  }

  async write(records: readonly OsvReading[]): Promise<void> {
    const held = await this.held(records.map(({ id }) => id));
    await this.replace(
      held,
      records.map(contentOf).filter(({ id, digest }) => digest !== held.get(id)?.digest),
    );
  }

  async keepOnly(kept: ReadonlySet<string>): Promise<void> {
    if (!this.cursor) return;
    for await (const ids of revisions.heldIds(this.em, this.feed.ecosystem)) {
      const held = await this.held(ids.filter((id) => !kept.has(id)));
      const vanished = [...held.values()].filter(({ live }) => live);
      await this.replace(
        held,
        vanished.map(({ id }) => ({ ...REMOVED, id, modified: null, digest: '' })),
      );
    }
  }

  liveCounts(): SourceCounts {
    return { ...this.counts };
  }

  async publish(cursor: OsvCursor): Promise<{ written: number; liveCount: number }> {
    const { em, feed, generation, written } = this;
    const liveCount = totalOf(this.counts);
    const publication = { changed: written > 0, liveCount, cursor };
    if (!(await publishGeneration(em, feed.ecosystem, generation, publication))) throw claimLost();
    await revisions.deleteSuperseded(em, feed.ecosystem, generation, this.superseded);
    return { written, liveCount };
  }

  /** What was written stays unseen, and the next sync deletes it. */
  fail(publicMessage: string): Promise<void> {
    return recordFailure(this.em, this.feed.ecosystem, this.generation, publicMessage);
  }

  private async held(ids: readonly string[]): Promise<Map<string, revisions.HeldRevision>> {
    return ids.length > 0 ? revisions.latestRevisions(this.em, this.feed.ecosystem, ids) : new Map();
  }

  private async replace(
    held: ReadonlyMap<string, revisions.HeldRevision>,
    contents: readonly Content[],
  ): Promise<void> {
    if (contents.length === 0) return;
    const rows = contents.map((content) => {
      const old = held.get(content.id);
      this.counts[advisorySourceOf(content.id)] += Number(content.packed !== null) - Number(old?.live ?? false);
      if (old && old.generation < this.generation) this.superseded.push(content.id);
      const named = old ? [...old.packages, ...old.formerPackages] : [];
      return { ...content, formerPackages: named.filter((name) => !content.packages.includes(name)) };
    });
    if (!(await revisions.writeRevisions(this.em, this.feed.ecosystem, this.generation, rows))) throw claimLost();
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

export function claimLost(): Failure {
  return new Failure('conflict', 'Another process took over the sync.');
}
