import { randomUUID } from 'node:crypto';
import { InjectQueue, Processor, WorkerHost } from '@nestjs/bullmq';
import type { OnApplicationBootstrap } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import type { Job, Queue } from 'bullmq';
import { Settings } from '../../platform/config/settings.js';
import { Database } from '../../platform/database/database.js';
import { BackgroundTasks } from '../../platform/jobs/background-tasks.js';
import { Log } from '../../platform/logging/log.js';
import { openSourceOf } from '../../upstream/feeds/feed-source.js';
import { dueAt, FEED_NAMES, type FeedName, isExploitation, locationOf } from '../../upstream/feeds/feeds.js';
import type { UnreadableRecord } from '../../upstream/feeds/osv-export.js';
import { acceptanceBy } from '../../upstream/feeds/shrinkage.js';
import { OperatorHttpClient } from '../../upstream/http/operator-http-client.js';
import { AdvisoryCatalog } from './advisory-catalog.js';
import { isManualSyncRunning, readFeeds } from './feed.queries.js';
import { storeFeed } from './store-feed.js';

export const SYNC_QUEUE = 'advisory-sync';
const MAX_LOGGED_RECORDS = 20;

/** The ecosystems share one job, because only one generation can be written at a time. */
const jobOf = (feed: FeedName): string => (isExploitation(feed) ? feed : 'osv');

/**
 * Queues a sync at start and whenever one is due, and runs it. The feeds' rows say when, so a lost queue loses nothing.
 * A job's lock is short, so that another process soon takes over from a killed one.
 */
@Processor(SYNC_QUEUE, {
  lockDuration: 10_000,
  stalledInterval: 3000,
  concurrency: new Set(FEED_NAMES.map(jobOf)).size,
})
export class FeedSyncService extends WorkerHost implements OnApplicationBootstrap {
  /** The queue refuses a second job with the id of one that it holds. */
  private readonly jobIdPrefix: string;
  private queuedAtStart = false;

  constructor(
    @InjectQueue(SYNC_QUEUE) private readonly queue: Queue,
    private readonly database: Database,
    private readonly settings: Settings,
    private readonly catalog: AdvisoryCatalog,
    private readonly background: BackgroundTasks,
    private readonly log: Log,
  ) {
    super();
    // The embedded database has one process, so a job that an earlier one held is dead and need not be waited for.
    this.jobIdPrefix = database.embedded ? `sync-${randomUUID()}` : 'sync';
  }

  onApplicationBootstrap(): void {
    void this.queueDue();
  }

  @Interval(1000)
  queueDue(): Promise<void> {
    return this.background.run('queue the advisory sync', async () => {
      const em = this.database.system();
      const feeds = FEED_NAMES.filter((feed) => locationOf(this.settings, feed));
      const stored = this.queuedAtStart && feeds.length > 0 ? await readFeeds(em) : [];
      const due = feeds.filter((feed) => {
        const last = stored.find(({ name }) => name === feed);
        return dueAt(last, this.settings.advisorySyncSeconds * 1000) <= Date.now();
      });
      if (due.length === 0 || (await isManualSyncRunning(em))) return;
      for (const job of new Set(due.map(jobOf))) await this.queue.add(job, {}, { jobId: `${this.jobIdPrefix}-${job}` });
      this.queuedAtStart = true;
    });
  }

  process({ name }: Job): Promise<void> {
    return this.background.run(`sync ${name}`, async () => {
      for (const feed of FEED_NAMES) if (jobOf(feed) === name) await this.sync(feed);
    });
  }

  private async sync(feed: FeedName): Promise<void> {
    const signal = this.background.stopping;
    const em = this.database.system();
    const location = locationOf(this.settings, feed);
    if (!location || signal.aborted || (await isManualSyncRunning(em))) return;
    const startedAt = Date.now();
    let logged = 0;
    const onUnreadable = ({ id, reason }: UnreadableRecord): void => {
      if (++logged <= MAX_LOGGED_RECORDS) this.log.warn({ feed, id, reason }, 'Skipped an unreadable advisory');
    };
    const http = new OperatorHttpClient();
    try {
      const options = { signal, onUnreadable, acceptance: acceptanceBy('sync', 'service') };
      const outcome = await storeFeed(em, feed, openSourceOf(feed, location, http), options);
      const fields = { feed, ...outcome, durationMs: Date.now() - startedAt };
      this.log[outcome.written > 0 ? 'info' : 'debug'](fields, 'Feed synced');
    } catch (error) {
      if (!signal.aborted) this.log.warn({ feed, err: error }, 'The feed sync failed');
    } finally {
      await http.close();
    }
    await this.catalog.refresh();
  }
}
