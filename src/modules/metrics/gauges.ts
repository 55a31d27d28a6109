import { Injectable } from '@nestjs/common';
import { Gauge, Registry } from 'prom-client';
import { ECOSYSTEMS } from '../../core/ecosystems/lookup.js';
import { Database } from '../../platform/database/database.js';
import { Log } from '../../platform/logging/log.js';
import { OutboxRelay } from '../../platform/outbox/outbox-relay.js';
import { type Backlog, backlogByQueue } from '../../platform/outbox/outbox.queries.js';
import type { QueueCounts } from '../../platform/outbox/task-queue.js';
import { settlesWithin } from '../../upstream/registries/settles-within.js';
import { AdvisoryCatalog } from '../advisories/advisory-catalog.js';

/** Makes gauges whose names start with `lockwarden_`. */
export function gaugesIn(registry: Registry): (name: string, help: string, ...labelNames: string[]) => Gauge {
  return (name, help, ...labelNames) =>
    new Gauge({ name: `lockwarden_${name}`, help, labelNames, registers: [registry] });
}

export function secondsSince(time: number): number {
  return Math.max(0, Date.now() - time) / 1000;
}

/** A feed that never loaded counts as infinitely old, so that an alert on age covers it. */
const ageOf = (time: string | null): number => (time ? secondsSince(Date.parse(time)) : Infinity);

/** Reports on the advisories that this process uses. */
@Injectable()
export class AdvisoryGauges {
  constructor(private readonly catalog: AdvisoryCatalog) {}

  read(): Registry {
    const registry = new Registry();
    const gauge = gaugesIn(registry);
    const snapshot = this.catalog.snapshot();
    const { count, newestAt, feeds } = snapshot.status;
    gauge('advisories', 'Advisories loaded.').set(count);
    gauge('advisory_newest_age_seconds', 'The age of the newest advisory.').set(ageOf(newestAt));

    const age = gauge('advisory_sync_age_seconds', 'Time since the last good sync.', 'feed');
    const failing = gauge('advisory_sync_failing', '1 when the last sync failed.', 'feed');
    for (const { name: feed, syncedAt, error } of feeds) {
      age.set({ feed }, ageOf(syncedAt));
      failing.set({ feed }, Number(error !== null));
    }

    const incomplete = gauge('advisories_incomplete', '1 on starter or stale advisories.', 'ecosystem');
    for (const ecosystem of ECOSYSTEMS) incomplete.set({ ecosystem }, Number(snapshot.gaps(ecosystem, []).length > 0));
    return registry;
  }
}

const TIMEOUT_MS = 3000;
const STATES = ['waiting', 'active', 'delayed'] as const;

/** Reports the backlog of the whole installation. A store that cannot be read is flagged, and never shown as zero. */
@Injectable()
export class BacklogGauges {
  /** Concurrent scrapes share one read, so that they do not pile up on a store that hangs. */
  private readonly underWay = new Map<string, Promise<Registry>>();

  constructor(
    private readonly database: Database,
    private readonly relay: OutboxRelay,
    private readonly log: Log,
  ) {}

  async read(): Promise<Registry> {
    const flags = new Registry();
    const up = gaugesIn(flags)('store_up', '1 when the store could be read for this scrape.', 'store');
    const stores = { outbox: () => this.readOutbox(), queues: () => this.readQueues() };
    const readings = Object.entries(stores).map(async ([store, read]) => {
      const reading = await this.attempt(store, read);
      up.set({ store }, Number(reading !== undefined));
      return reading ?? new Registry();
    });
    return Registry.merge([flags, ...(await Promise.all(readings))]);
  }

  private async attempt(store: string, read: () => Promise<Registry>): Promise<Registry | undefined> {
    const reading = this.underWay.get(store) ?? read().finally(() => this.underWay.delete(store));
    this.underWay.set(store, reading);
    try {
      return (await settlesWithin(reading, TIMEOUT_MS)) ? await reading : undefined;
    } catch (error) {
      this.log.warn({ err: error, store }, 'Metrics could not be read');
      return undefined;
    }
  }

  private async readOutbox(): Promise<Registry> {
    const registry = new Registry();
    const gauge = gaugesIn(registry);
    const pending = gauge('outbox_pending', 'Tasks not yet done, planned ones included.', 'queue');
    const lag = gauge('outbox_lag_seconds', 'How long the most overdue task has waited for the relay.', 'queue');
    const attempts = gauge('outbox_max_attempts', 'The most attempts at one unfinished task.', 'queue');
    const rows = await backlogByQueue(this.database.system());
    for (const each of this.relay.queues) {
      const queue = each.name;
      const row = rows.find((other) => other.queue === queue);
      pending.set({ queue }, row ? row.waiting + row.active + row.delayed : 0);
      // Without Redis, tasks also wait here for busy workers. That is the queue's wait, and not a lag.
      const isWorkedOn = !each.counts && row?.active;
      lag.set({ queue }, row && !isWorkedOn ? secondsSince(row.firstDueMs) : 0);
      attempts.set({ queue }, row?.attempts ?? 0);
    }
    return registry;
  }

  private async readQueues(): Promise<Registry> {
    const registry = new Registry();
    const gauge = gaugesIn(registry);
    const jobs = gauge('queue_jobs', 'Jobs in the queue.', 'queue', 'state');
    const wait = gauge('queue_wait_seconds', 'The age of the next job that waits for a worker.', 'queue');
    let backlog: Promise<Backlog[]> | undefined;
    const countsInOutbox = async (queue: string): Promise<QueueCounts | undefined> => {
      const row = (await (backlog ??= backlogByQueue(this.database.system()))).find((each) => each.queue === queue);
      return row && { ...row, waitingSinceMs: row.firstDueMs };
    };
    const readings = this.relay.queues.map(async (each) => {
      const queue = each.name;
      const counts = await (each.counts?.() ?? countsInOutbox(queue));
      for (const state of STATES) jobs.set({ queue, state }, counts?.[state] ?? 0);
      wait.set({ queue }, counts?.waitingSinceMs ? secondsSince(counts.waitingSinceMs) : 0);
    });
    await Promise.all(readings);
    return registry;
  }
}
