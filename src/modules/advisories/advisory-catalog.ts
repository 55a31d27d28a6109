import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { AdvisoryIndex, type IndexDraft } from '../../core/advisories/advisory-index.js';
import { createSnapshot, type FeedState } from '../../core/advisories/snapshot.js';
import type { AdvisorySnapshot } from '../../core/model/vulnerability.js';
import { type Ecosystem, ECOSYSTEMS } from '../../core/model/ecosystem.js';
import { Settings } from '../../platform/config/settings.js';
import { Database } from '../../platform/database/database.js';
import { BackgroundTasks } from '../../platform/jobs/background-tasks.js';
import { unreadableByPackage } from '../../upstream/feeds/unreadable-records.js';
import { type VersionedSnapshot, isUnchecked, rulesOut, unreadableKeysOf } from './versioned-snapshot.js';
import { AdvisoryFeed, publishedGeneration } from './advisory-feed.entity.js';
import { changesBetween } from './advisory-revision.queries.js';
import { ExploitationCatalog } from './exploitation-catalog.js';

const POLL_MS = 1000;

type FeedStates = Partial<Record<Ecosystem, FeedState>>;

/** This process's copy of the stored advisories. */
@Injectable()
export class AdvisoryCatalog implements OnModuleInit {
  private generation = 0;
  private feeds: FeedStates = {};

  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
    private readonly background: BackgroundTasks,
    private readonly exploitation: ExploitationCatalog,
  ) {}

  /** The start waits for what is stored, so that a restart never falls back to the starter set. */
  onModuleInit(): Promise<void> {
    return this.load();
  }

  snapshot(): AdvisorySnapshot {
    const freshness = { now: Date.now(), maxAgeDays: this.settings.advisoryMaxAgeDays };
    return createSnapshot(this.feeds, freshness, this.exploitation.current);
  }

  versionedSnapshot(): VersionedSnapshot {
    const { feeds, generation } = this;
    const { digests, syncedAt } = this.exploitation.version;
    const unreadableKeys = ECOSYSTEMS.flatMap((ecosystem) => unreadableKeysOf(feeds[ecosystem]));
    return {
      snapshot: this.snapshot(),
      generation,
      enrichment: JSON.stringify([
        digests,
        ECOSYSTEMS.filter((ecosystem) => !feeds[ecosystem]?.loaded),
        unreadableKeys,
      ]),
      unreadableKeys,
      isUnchecked: (pkg) => isUnchecked(feeds[pkg.ecosystem], pkg),
      enrichedAt: syncedAt,
      rulesOut: (pkg, ids) => rulesOut(feeds[pkg.ecosystem], pkg, ids),
    };
  }

  @Interval(POLL_MS)
  refresh(): Promise<void> {
    return this.background.runInEveryRole('load advisories', () => this.load());
  }

  private async load(): Promise<void> {
    let stored = await this.readFeeds();
    // Generations go back only when an older backup is restored.
    const [base, from] = publishedGeneration(stored) < this.generation ? [{}, 0] : [this.feeds, this.generation];
    const indexOf = (ecosystem: Ecosystem): AdvisoryIndex =>
      base[ecosystem]?.loaded?.index ?? new AdvisoryIndex(ecosystem);
    const drafts: Partial<Record<Ecosystem, IndexDraft>> = {};

    // A sync that ends meanwhile prunes rows not yet read, so the index is whole only once the generation stands still.
    let generation = from;
    while (generation < publishedGeneration(stored)) {
      const target = publishedGeneration(stored);
      for await (const changes of changesBetween(this.database.system(), generation, target)) {
        if (this.background.stopping.aborted) return;
        for (const change of changes) (drafts[change.ecosystem] ??= indexOf(change.ecosystem).draft()).apply(change);
      }
      generation = target;
      stored = await this.readFeeds();
    }

    this.generation = generation;
    this.feeds = Object.fromEntries(
      stored.map((feed) => [
        feed.ecosystem,
        stateOf(feed, drafts[feed.ecosystem]?.finish() ?? indexOf(feed.ecosystem)),
      ]),
    );
  }

  private readFeeds(): Promise<AdvisoryFeed[]> {
    return this.database.system().findAll(AdvisoryFeed);
  }
}

function stateOf({ cursor, syncedAt, liveCount, error }: AdvisoryFeed, index: AdvisoryIndex): FeedState {
  if (!cursor || !syncedAt) return { error };
  const { newestAt, skipped } = cursor;
  const unreadable = unreadableByPackage(cursor.unreadable);
  return { error, loaded: { index, count: liveCount, skipped, unreadable, newestAt, syncedAt: syncedAt.getTime() } };
}
