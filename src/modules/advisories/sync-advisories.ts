import { Processor, WorkerHost } from '@nestjs/bullmq';
import type { Job } from 'bullmq';
import { EXPLOITATION_FEEDS } from '../../core/advisories/exploitation.js';
import { ECOSYSTEMS } from '../../core/ecosystems/lookup.js';
import type { Ecosystem } from '../../core/model/ecosystem.js';
import { Settings } from '../../platform/config/settings.js';
import { Database } from '../../platform/database/database.js';
import { BackgroundTasks } from '../../platform/jobs/background-tasks.js';
import { Log } from '../../platform/logging/log.js';
import { type FeedSource, openFeedSource } from '../../upstream/feeds/feed-source.js';
import type { UnreadableRecord } from '../../upstream/feeds/osv-export.js';
import { acceptanceBy } from '../../upstream/feeds/shrinkage.js';
import { OperatorHttpClient } from '../../upstream/http/operator-http-client.js';
import { AdvisoryCatalog } from './advisory-catalog.js';
import { areFeedsReserved } from './advisory-reservation.queries.js';
import { storeOsv } from './store-feeds.js';
import { SyncExploitation } from './sync-exploitation.js';
import { SYNC_JOBS, SYNC_QUEUE } from './sync-schedule.js';

/** The first ecosystem has by far the largest export, so the others go before it. */
const ORDER = ECOSYSTEMS.toReversed();
const MAX_LOGGED_RECORDS = 20;

// The lock is short so that another process soon takes over from a killed one. No feed waits for another's job.
@Processor(SYNC_QUEUE, { lockDuration: 10_000, stalledInterval: 3000, concurrency: SYNC_JOBS.length })
export class SyncAdvisories extends WorkerHost {
  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
    private readonly catalog: AdvisoryCatalog,
    private readonly exploitation: SyncExploitation,
    private readonly background: BackgroundTasks,
    private readonly log: Log,
  ) {
    super();
  }

  async process({ name }: Job): Promise<void> {
    const feed = EXPLOITATION_FEEDS.find((each) => each === name);
    if (feed) return this.exploitation.run(feed);
    const { osvUrl } = this.settings;
    if (!osvUrl) return;
    await this.background.run('sync advisories', async () => {
      const http = new OperatorHttpClient();
      try {
        for (const ecosystem of ORDER) await this.sync(openFeedSource(osvUrl, http), ecosystem);
      } catch (error) {
        if (!this.background.stopping.aborted) throw error;
      } finally {
        await http.close();
      }
    });
  }

  private async sync(source: FeedSource, ecosystem: Ecosystem): Promise<void> {
    const signal = this.background.stopping;
    signal.throwIfAborted();
    const em = this.database.system();
    if (await areFeedsReserved(em)) return;
    const now = Date.now();
    let unreadable = 0;
    const onUnreadable = ({ id, reason }: UnreadableRecord): void => {
      if (++unreadable <= MAX_LOGGED_RECORDS)
        this.log.warn({ ecosystem, id, reason }, 'Skipped an unreadable advisory');
    };
    try {
      const acceptance = acceptanceBy('sync', 'service');
      const { written, liveCount } = await storeOsv(em, source, ecosystem, { signal, acceptance, onUnreadable });
      const fields = { ecosystem, written, liveCount, unreadable, durationMs: Date.now() - now };
      this.log[written > 0 ? 'info' : 'debug'](fields, 'Advisories synced');
    } catch (error) {
      signal.throwIfAborted();
      this.log.warn({ ecosystem, err: error }, 'The advisory sync failed');
    }
    await this.catalog.refresh();
  }
}
