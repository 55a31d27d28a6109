import type { EntityManager } from '@mikro-orm/postgresql';
import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { LRUCache } from 'lru-cache';
import { settlesWithin } from '../../upstream/registries/settles-within.js';
import { Database } from '../database/database.js';
import { BackgroundTasks } from '../jobs/background-tasks.js';
import { Log } from '../logging/log.js';
import { Metrics } from '../metrics/metrics.js';
import { LocalWindow, WINDOW_SECONDS } from './local-window.js';

const TIMEOUT_MS = 2000;
const LOCAL_FALLBACK_MS = 5000;
const REFUSAL_MS = 1000;

interface Caller {
  readonly key: string;
  readonly limit: number;
  /** The requests that this process admitted. */
  readonly window: LocalWindow;
  /** The requests that wait for a decision. It is defined only while a query is running. */
  waiting?: ((admitted: boolean) => void)[];
  refusedUntil: number;
}

/**
 * Counts requests in the database when several processes share one, and in memory when it is embedded or unavailable.
 * Requests that arrive during a statement share the next one, and a caller over the limit costs at most one statement a
 * second.
 */
@Injectable()
export class RateLimiter {
  private readonly callers = new LRUCache<string, Caller>({ max: 50_000 });
  private readonly countStatement: (outcome: 'answered' | 'failed') => void;
  private localUntil = 0;

  constructor(
    private readonly database: Database,
    private readonly background: BackgroundTasks,
    private readonly log: Log,
    metrics: Metrics,
  ) {
    this.countStatement = metrics.counter(
      'lockwarden_rate_limit_statements_total',
      'Shared rate-limit counts. After a failed one, this process counts alone for some seconds.',
      'outcome',
      ['answered', 'failed'],
    );
  }

  admits(name: string, limit: number): Promise<boolean> {
    // A changed limit starts a new count.
    const key = `${name}:${limit}`;
    const caller = this.callers.get(key) ?? { key, limit, window: new LocalWindow(), refusedUntil: 0 };
    this.callers.set(key, caller);
    return new Promise((resolve) => {
      if (caller.waiting) caller.waiting.push(resolve);
      else void this.serve(caller, (caller.waiting = [resolve]));
    });
  }

  @Interval(WINDOW_SECONDS * 1000)
  async prune(): Promise<void> {
    if (this.database.embedded) return;
    await this.background.run('prune rate limits', () => deleteIdleWindows(this.database.system()));
  }

  private async serve(caller: Caller, waiting: NonNullable<Caller['waiting']>): Promise<void> {
    const { window, limit } = caller;
    while (waiting.length > 0) {
      const batch = waiting.splice(0);
      const remaining = performance.now() < caller.refusedUntil ? 0 : window.remaining(limit, Date.now());
      const wanted = Math.min(batch.length, remaining);
      const allowed = wanted > 0 ? await this.allowedByAll(caller, wanted) : 0;
      if (allowed < wanted) caller.refusedUntil = performance.now() + REFUSAL_MS;
      const admitted = window.admit(allowed, limit, Date.now());
      batch.forEach((answer, index) => answer(index < admitted));
    }
    caller.waiting = undefined;
  }

  private async allowedByAll({ key, limit }: Caller, wanted: number): Promise<number> {
    if (this.database.embedded || performance.now() < this.localUntil) return wanted;
    try {
      const admitted = admitShared(this.database.system(), key, wanted, limit);
      if (!(await settlesWithin(admitted, TIMEOUT_MS))) throw new Error('The database did not answer in time.');
      this.countStatement('answered');
      return await admitted;
    } catch (error) {
      this.countStatement('failed');
      if (performance.now() >= this.localUntil) this.log.warn({ err: error }, 'Rate limits count this process alone');
      this.localUntil = performance.now() + LOCAL_FALLBACK_MS;
      return wanted;
    }
  }
}

/** Admits as many of `wanted` requests as the limit allows, under the row's lock and by the database's clock. */
export async function admitShared(em: EntityManager, key: string, wanted: number, limit: number): Promise<number> {
  const second = 'floor(extract(epoch from now()))::bigint';
  const first = Math.min(wanted, limit);
  const [{ admitted }] = await em.execute<[{ admitted: number }]>(
    `insert into rate_limit_window as stored (key, hits, admitted, used_at)
     values (?, jsonb_build_object(${second}, ?), ?, now())
     on conflict (key) do update set used_at = now(), (hits, admitted) = (
       select recent || jsonb_build_object(${second}, coalesce((recent ->> ${second}::text)::int, 0) + allowed), allowed
       from (select coalesce(jsonb_object_agg(hit.key, hit.value), '{}') as recent,
                    greatest(0, least(?, ? - coalesce(sum(hit.value::int), 0))) as allowed
             from jsonb_each(stored.hits) hit where hit.key::bigint > ${second} - ?) counted)
     returning admitted`,
    [key, first, first, wanted, limit, WINDOW_SECONDS],
  );
  return admitted;
}

export async function deleteIdleWindows(em: EntityManager): Promise<void> {
  await em.execute('delete from rate_limit_window where used_at < now() - make_interval(secs => ?)', [WINDOW_SECONDS]);
}
