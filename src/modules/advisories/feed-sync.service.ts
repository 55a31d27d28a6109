import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Settings } from '../../platform/config/settings.js';
import { Database } from '../../platform/database/database.js';
import { BackgroundTasks } from '../../platform/jobs/background-tasks.js';
import { Poller } from '../../platform/jobs/poller.js';
import { Log } from '../../platform/logging/log.js';
import { dueAt, FEED_NAMES, type FeedName, isExploitation, locationOf } from '../../upstream/feeds/feeds.js';
import type { UnreadableRecord } from '../../upstream/feeds/osv-zip.js';
import { AdvisoryCatalog } from './advisory-catalog.js';
import { FeedProcess } from './feed-process.js';
import { feedsDifferFrom, readFeeds, readFeedsDigest, withAttempt } from './feed.queries.js';
import { isManualSyncRunning, type SyncLockName, trySyncLock } from './sync-lock.js';

/** The ecosystems share one job, because only one generation can be written at a time. */
const jobOf = (feed: FeedName): SyncLockName => (isExploitation(feed) ? feed : 'osv');

/** Syncs the feeds at start and whenever their rows say that it is due, in one process at a time. */
@Injectable()
export class FeedSyncService implements OnApplicationBootstrap {
  private readonly feeds: readonly FeedName[];
  /** The jobs that this process has not run since it started. They are due whatever the rows say. */
  private readonly notYetRun: Set<SyncLockName>;
  /** When the next job is due, unless the feeds have changed since they had this digest. */
  private next = { dueAt: 0, digest: '' };

  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
    private readonly catalog: AdvisoryCatalog,
    private readonly feedProcess: FeedProcess,
    private readonly background: BackgroundTasks,
    private readonly poller: Poller,
    private readonly log: Log,
  ) {
    this.feeds = FEED_NAMES.filter((feed) => locationOf(settings, feed));
    this.notYetRun = new Set(this.feeds.map(jobOf));
  }

  onApplicationBootstrap(): void {
    if (this.feeds.length === 0) return;
    const name = 'start due syncs';
    const run = (): Promise<void> => this.startDue();
    this.poller.add({ name, when: () => this.next.dueAt <= Date.now() || feedsDifferFrom(this.next.digest), run });
    void this.background.run(name, run);
  }

  private async startDue(): Promise<void> {
    const due = await this.dueJobs();
    if (due.size === 0 || (await isManualSyncRunning(this.database.system()))) return;
    for (const job of due) void this.background.run(`sync ${job}`, () => this.runJob(job));
  }

  private async dueJobs(): Promise<Set<SyncLockName>> {
    const em = this.database.system();
    const digest = await readFeedsDigest(em);
    const stored = await readFeeds(em);
    const dueAtOf = (feed: FeedName): number => {
      const last = stored.find(({ name }) => name === feed);
      return this.notYetRun.has(jobOf(feed)) ? 0 : dueAt(last, this.settings.advisorySyncSeconds * 1000);
    };
    this.next = { dueAt: Math.min(...this.feeds.map(dueAtOf)), digest };
    return new Set(this.feeds.filter((feed) => dueAtOf(feed) <= Date.now()).map(jobOf));
  }

  private async runJob(job: SyncLockName): Promise<void> {
    // The embedded database has one process, which need not wait for the lock of a killed one to expire.
    const release = this.database.embedded ? () => Promise.resolve() : await trySyncLock(this.database.system(), job);
    if (!release) return;
    try {
      // Another process may have just finished it.
      if (!(await this.dueJobs()).has(job)) return;
      this.notYetRun.delete(job);
      for (const feed of this.feeds) if (jobOf(feed) === job) await this.sync(feed);
    } finally {
      await release();
    }
  }

  private async sync(feed: FeedName): Promise<void> {
    const signal = this.background.stopping;
    const em = this.database.system();
    const location = locationOf(this.settings, feed);
    if (!location || signal.aborted || (await isManualSyncRunning(em))) return;
    const startedAt = Date.now();
    const onUnreadable = ({ id, reason }: UnreadableRecord): void =>
      this.log.warn({ feed, id, reason }, 'Skipped an unreadable advisory');
    try {
      const outcome = await withAttempt(em, feed, signal, (attempt) =>
        this.feedProcess.run('sync', { attempt, location }, onUnreadable),
      );
      const fields = { feed, ...outcome, durationMs: Date.now() - startedAt };
      this.log[outcome.written > 0 ? 'info' : 'debug'](fields, 'Feed synced');
    } catch (error) {
      if (!signal.aborted) this.log.warn({ feed, err: error }, 'The feed sync failed');
    }
    await this.catalog.refresh();
  }
}
