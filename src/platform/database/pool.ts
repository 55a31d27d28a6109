import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import type { Log } from '../logging/log.js';
import { isConnectionLimit } from './outage.js';

const RETRY_MS = 100;
const SHRUNK_MS = 30_000;

/**
 * A transaction whose connection breaks cannot roll back, and the ORM then never releases the connection. Each such
 * connection would keep its slot in the pool for ever, and hold up the shutdown.
 */
export function releaseBrokenConnections(pool: pg.Pool): void {
  const acquired = new WeakSet<pg.PoolClient>();
  pool.on('acquire', (client) => acquired.add(client));
  pool.on('release', (_, client) => acquired.delete(client));
  pool.on('connect', (client) => {
    client.on('error', (error) => {
      if (!acquired.has(client)) return;
      client.release(error);
      // The code that acquired the client may still release it, and a second release throws.
      client.release = () => undefined;
    });
  });
}

/** When the server refuses a further connection, the pool makes do with those that it has for a while. */
export function shrinkAtConnectionLimit(pool: pg.Pool, log: Log): void {
  const { max, connectionTimeoutMillis = 0 } = pool.options;
  const connect = pool.connect.bind(pool);
  const regrow = setTimeout(() => (pool.options.max = max), SHRUNK_MS).unref();
  // The ORM uses only the form that returns a promise.
  pool.connect = async (): Promise<pg.PoolClient> => {
    const giveUpAt = performance.now() + connectionTimeoutMillis;
    for (;;) {
      try {
        return await connect();
      } catch (error) {
        if (!isConnectionLimit(error) || performance.now() > giveUpAt) throw error;
        log.warn({ err: error }, 'The database allows fewer connections than DATABASE_POOL_SIZE');
        pool.options.max = Math.max(1, Math.min(pool.options.max - 1, pool.totalCount));
        regrow.refresh();
        await sleep(RETRY_MS);
      }
    }
  };
}
