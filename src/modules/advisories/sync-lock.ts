import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import type { EntityManager } from '@mikro-orm/postgresql';

/** The rows of `advisory_reservation`: a command's syncs, and each of the service's. */
const LOCK_IDS = { manual: 1, osv: 2, kev: 3, epss: 4 };
/** The service's locks are short, so that another process soon takes over from a killed one. */
const SECONDS = { manual: 20, service: 10 };
const RENEW_MS = 2000;
const MANUAL_RETRY_MS = 500;

export type SyncLockName = keyof typeof LOCK_IDS;

/**
 * Takes a lock and keeps renewing it. Returns the function that releases it, or undefined if another process has it.
 * A lock that expires harms no data, since only the latest sync of a feed can publish.
 */
export async function trySyncLock(em: EntityManager, name: SyncLockName): Promise<(() => Promise<void>) | undefined> {
  const holder = randomUUID();
  const take = (): Promise<unknown[]> =>
    em.execute(
      `insert into advisory_reservation as existing (id, holder, expires_at) values (?, ?, now() + make_interval(secs => ?))
       on conflict (id) do update set holder = excluded.holder, expires_at = excluded.expires_at
       where existing.holder = excluded.holder or existing.expires_at <= now()
       returning id`,
      [LOCK_IDS[name], holder, name === 'manual' ? SECONDS.manual : SECONDS.service],
    );
  if ((await take()).length === 0) return undefined;
  let renewal: Promise<unknown> | undefined;
  const timer = setInterval(() => void (renewal = take().catch(() => undefined)), RENEW_MS);
  return async () => {
    clearInterval(timer);
    await renewal;
    await em.execute('delete from advisory_reservation where holder = ?', [holder]);
  };
}

export async function isManualSyncRunning(em: EntityManager): Promise<boolean> {
  const sql = 'select id from advisory_reservation where id = ? and expires_at > now()';
  return (await em.execute<unknown[]>(sql, [LOCK_IDS.manual])).length > 0;
}

/** Runs a command's syncs after any other command's. They take over from the service, which starts none meanwhile. */
export async function withManualSyncLock<Result>(
  em: EntityManager,
  signal: AbortSignal,
  work: () => Promise<Result>,
): Promise<Result> {
  let release;
  while (!(release = await trySyncLock(em, 'manual'))) await setTimeout(MANUAL_RETRY_MS, undefined, { signal });
  try {
    return await work();
  } finally {
    await release();
  }
}
