import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import type { ExploitationFeedName } from '../../core/advisories/exploitation.js';
import type { Ecosystem } from '../../core/model/ecosystem.js';
import type { Database } from '../../platform/database/database.js';
import type { FeedSource } from '../../upstream/feeds/feed-source.js';
import type { Acceptance } from '../../upstream/feeds/shrinkage.js';
import { AdvisoryReservation } from './advisory-reservation.entity.js';
import { reserveFeeds } from './advisory-reservation.queries.js';
import { storeExploitation, storeOsv, type StoredOsv, type StoreOsvOptions } from './store-feeds.js';

const RESERVATION_SECONDS = 20;
const RENEW_MS = 2000;
const RETRY_MS = 500;

/** A command's turn at writing the feeds. Running processes load what it publishes as they do their own syncs. */
export class ManualSync {
  private constructor(
    private readonly database: Database,
    private readonly signal: AbortSignal,
  ) {}

  /** Waits for any other command. A sync that the service has under way is superseded, and it starts none meanwhile. */
  static async run<Result>(
    database: Database,
    signal: AbortSignal,
    work: (sync: ManualSync) => Promise<Result>,
  ): Promise<Result> {
    const holder = randomUUID();
    const reserve = (): Promise<boolean> => reserveFeeds(database.system(), holder, RESERVATION_SECONDS);
    while (!(await reserve())) await setTimeout(RETRY_MS, undefined, { signal });
    // A lapsed reservation harms no data: whoever loses a generation's claim cannot publish.
    let renewal: Promise<unknown> | undefined;
    const timer = setInterval(() => void (renewal = reserve().catch(() => false)), RENEW_MS);
    try {
      return await work(new ManualSync(database, signal));
    } finally {
      clearInterval(timer);
      await renewal;
      await database.system().nativeDelete(AdvisoryReservation, { holder });
    }
  }

  osv(source: FeedSource, ecosystem: Ecosystem, options: Omit<StoreOsvOptions, 'signal'>): Promise<StoredOsv> {
    return storeOsv(this.database.system(), source, ecosystem, { ...options, signal: this.signal });
  }

  /** Gives the number of CVEs held. */
  async exploitation(source: FeedSource, feed: ExploitationFeedName, acceptance: Acceptance): Promise<number> {
    return (await storeExploitation(this.database.system(), source, feed, acceptance, this.signal)).cursor.count;
  }
}
