import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import pg from 'pg';
import { Failure, messageOf } from '../../../core/model/errors.js';
import { createFolder, syncFolder, syncTree } from '../../disk/sync-to-disk.js';
import { HAS_CONTROL_SOCKET, listenForCommands } from './control-socket.js';
import { DatabaseThread } from './database-thread.js';
import { lockDirectory } from './directory-lock.js';
import type { ThreadOptions } from './thread-messages.js';

export interface EmbeddedOptions {
  /** How long a transaction may sit idle while other connections wait, before it is rolled back. */
  idleTransactionLimitMs?: number;
}

/** PostgreSQL inside this process: PGlite on a worker thread, reached through ordinary node-postgres clients. */
export class EmbeddedDatabase {
  /** The connection settings for node-postgres and MikroORM's `driverOptions`. */
  readonly clientConfig: pg.PoolConfig;
  private maintaining?: Promise<void>;
  private closing?: Promise<void>;
  private stopListening?: () => void;

  private constructor(
    private readonly root: string,
    private readonly thread: DatabaseThread,
    private readonly unlock: () => void,
  ) {
    this.clientConfig = { user: 'postgres', database: 'postgres', ssl: false, stream: () => thread.createSocket() };
  }

  static async open(
    dataDir: string,
    { idleTransactionLimitMs = 10_000 }: EmbeddedOptions = {},
  ): Promise<EmbeddedDatabase> {
    const root = resolve(dataDir);
    let unlock: (() => void) | undefined;
    try {
      createFolder(root);
      unlock = await lockDirectory(root);
      const options = { folder: join(root, 'postgres'), idleTransactionLimitMs };
      if (!existsSync(options.folder)) await initialise(options);
      // This runs on every start, because the previous process may have been killed between a rename and its sync.
      syncFolder(root);
      // Without this file PGlite would build a new cluster on top of the old one.
      if (!existsSync(join(options.folder, 'PG_VERSION'))) {
        throw new Error('postgres/PG_VERSION is missing, so restore a backup, or move postgres/ away to start afresh');
      }
      return new EmbeddedDatabase(root, await DatabaseThread.start(options), unlock);
    } catch (error) {
      unlock?.();
      if (error instanceof Failure) throw error;
      throw new Failure('unavailable', `The data folder ${root} cannot be used: ${messageOf(error)}.`);
    }
  }

  /** Calls the listener if the database dies. It does not come back: every connection fails from then on. */
  onFailure(listener: (failure: Failure) => void): void {
    void this.thread.ended.then((failure) => failure && listener(failure));
  }

  /** Lets commands reach the database through the control socket, until it closes. */
  async admitCommands(): Promise<void> {
    if (HAS_CONTROL_SOCKET) this.stopListening = await listenForCommands(this.root, () => this.thread.createSocket());
  }

  /** Reclaims dead rows, renews statistics and trims the log. A call during a pass joins that pass. */
  maintain(): Promise<void> {
    this.maintaining ??= vacuumAndCheckpoint(this.clientConfig).finally(() => (this.maintaining = undefined));
    return this.maintaining;
  }

  /** Ends the connections still open, shuts PostgreSQL down and frees the folder. */
  close(): Promise<void> {
    this.closing ??= Promise.allSettled([this.maintaining])
      .then(() => this.thread.stop())
      .finally(this.stopListening)
      .finally(this.unlock);
    return this.closing;
  }
}

/** Builds the cluster in a temporary folder, so that an interrupted first start leaves no half-made database. */
async function initialise(options: ThreadOptions): Promise<void> {
  const aside = `${options.folder}.new`;
  await rm(aside, { recursive: true, force: true });
  await mkdir(aside, { mode: 0o700 });
  const thread = await DatabaseThread.start({ ...options, folder: aside });
  await thread.stop();
  // PGlite unpacks the new cluster's files itself, so PostgreSQL has not synced them.
  syncTree(aside);
  await rename(aside, options.folder);
}

// Autovacuum's rules: a table is due after a share of it has changed, or when its transaction ids grow old.
// Long values lie in TOAST tables ('t'), which count apart: one replaced row can leave megabytes there.
const STATEMENTS_DUE = `
  WITH tables AS (
  SELECT oid::regclass AS name,
         pg_stat_get_dead_tuples(oid) > 50 + 0.05 * greatest(reltuples, 0) OR age(relfrozenxid) > 200000000 AS bloated,
         relkind <> 't' AND pg_stat_get_mod_since_analyze(oid) > 50 + 0.1 * greatest(reltuples, 0) AS stale
  FROM pg_class WHERE relkind IN ('r', 'm', 't') AND relpersistence <> 't')
  SELECT format('VACUUM (ANALYZE %s) %s', stale::text, name) AS sql FROM tables WHERE bloated
  UNION ALL SELECT format('ANALYZE %s', name) FROM tables WHERE stale AND NOT bloated`;

const UNDEFINED_TABLE = '42P01';

/**
 * Does the work of autovacuum, which PGlite lacks. Each table is one statement, so other queries can run in between.
 */
export async function vacuumAndCheckpoint(config: pg.ClientConfig): Promise<void> {
  const client = new pg.Client(config);
  // A lost connection also fails the statement under way, which is how it is reported.
  client.on('error', () => undefined);
  await client.connect();
  try {
    await client.query('SELECT pg_stat_force_next_flush()');
    const { rows } = await client.query<{ sql: string }>(STATEMENTS_DUE);
    for (const { sql } of rows) {
      await client.query(sql).catch((error: unknown) => {
        if (!(error instanceof pg.DatabaseError && error.code === UNDEFINED_TABLE)) throw error;
      });
    }
    await client.query('CHECKPOINT');
  } finally {
    await client.end();
  }
}
