import { randomUUID } from 'node:crypto';
import { InjectQueue } from '@nestjs/bullmq';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import type { Queue } from 'bullmq';
import { EXPLOITATION_FEEDS } from '../../core/advisories/exploitation.js';
import { ECOSYSTEMS } from '../../core/ecosystems/lookup.js';
import { Settings } from '../../platform/config/settings.js';
import { Database } from '../../platform/database/database.js';
import { BackgroundTasks } from '../../platform/jobs/background-tasks.js';
import { type Attempts, dueAt } from '../../upstream/feeds/sync-due.js';
import { AdvisoryFeed } from './advisory-feed.entity.js';
import { areFeedsReserved } from './advisory-reservation.queries.js';
import { ExploitationFeed } from './exploitation-feed.entity.js';

export const SYNC_QUEUE = 'advisory-sync';
export const SYNC_JOBS = ['osv', ...EXPLOITATION_FEEDS] as const;
type SyncJob = (typeof SYNC_JOBS)[number];

/** Queues a sync at start and whenever one is due. The feeds' rows say when, so a lost queue loses nothing. */
@Injectable()
export class SyncSchedule implements OnApplicationBootstrap {
  /** While a feed's job has its id, no second one is queued. */
  private readonly jobIdPrefix: string;
  private queuedAtStart = false;

  constructor(
    @InjectQueue(SYNC_QUEUE) private readonly queue: Queue,
    private readonly database: Database,
    private readonly settings: Settings,
    private readonly background: BackgroundTasks,
  ) {
    // The embedded database has one process, so a job that an earlier one held is dead and need not be waited for.
    this.jobIdPrefix = database.embedded ? `sync-${randomUUID()}` : 'sync';
  }

  onApplicationBootstrap(): void {
    void this.tick();
  }

  @Interval(1000)
  async tick(): Promise<void> {
    const urls = { osv: this.settings.osvUrl, ...this.settings.exploitationUrls };
    await this.background.run('queue the advisory sync', async () => {
      if (SYNC_JOBS.some((job) => urls[job]) && (await areFeedsReserved(this.database.system()))) return;
      for (const job of SYNC_JOBS) {
        if (!urls[job] || (this.queuedAtStart && !(await this.isDue(job)))) continue;
        await this.queue.add(job, {}, { jobId: `${this.jobIdPrefix}-${job}` });
      }
      this.queuedAtStart = true;
    });
  }

  private async isDue(job: SyncJob): Promise<boolean> {
    const em = this.database.system();
    const isPast = (feed: Attempts | null | undefined): boolean =>
      dueAt(feed, this.settings.advisorySyncSeconds * 1000) <= Date.now();
    if (job !== 'osv') return isPast(await em.findOne(ExploitationFeed, { name: job }));
    const feeds = await em.findAll(AdvisoryFeed);
    return ECOSYSTEMS.some((ecosystem) => isPast(feeds.find((feed) => feed.ecosystem === ecosystem)));
  }
}
