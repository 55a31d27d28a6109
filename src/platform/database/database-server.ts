import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import { Failure, messageOf } from '../../core/model/errors.js';
import { HOUR_MS } from '../../core/model/units.js';
import type { Settings } from '../config/settings.js';
import type { Log } from '../logging/log.js';
import { isConnectionLimit, isDatabaseOutage } from './outage.js';
import { TimedClient } from './timed-client.js';

const CONNECT_TIMEOUT_MS = 10_000;
/** The system's default is two hours, and a long query to a server that vanished would wait for its whole deadline. */
const KEEP_ALIVE_MS = 10_000;
/** The deadline of a statement in a migration or an operator's command. */
const LONG_DEADLINE_MS = HOUR_MS;
const LOCK_DEADLINE_MS = 20_000;
/** The deadline of the statements with which an interrupted command cleans up. */
const INTERRUPTED_DEADLINE_MS = 5000;
const LOCK_RETRY_MS = 200;

export type ServerSettings = Pick<Settings, 'databaseUrl'> &
  Partial<Pick<Settings, 'databasePoolSize' | 'databaseTimeoutMs'>>;

/** Where the tables are. A pooler may list the database under another name, and a role may have a schema of its own. */
export interface Place {
  readonly database?: string;
  readonly schema?: string | null;
}

/** The connections to the server at DATABASE_URL. None relies on a session's state, so a pooler may stand between. */
export class DatabaseServer {
  readonly clientConfig: pg.PoolConfig;
  private readonly clients = new Set<TimedClient>();
  private deadlineMs = LONG_DEADLINE_MS;

  constructor(
    private readonly settings: ServerSettings,
    private readonly log: Log,
    interruption?: AbortSignal,
  ) {
    interruption?.addEventListener('abort', () => this.clients.forEach((client) => client.cancelQueries()));
    this.clientConfig = {
      connectionString: settings.databaseUrl,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: KEEP_ALIVE_MS,
      max: settings.databasePoolSize,
      Client: clientClass(() => (interruption?.aborted ? INTERRUPTED_DEADLINE_MS : this.deadlineMs), this.clients),
    };
  }

  /** From now on, queries have the deadline of a running service. */
  shortenDeadline(): void {
    this.deadlineMs = this.settings.databaseTimeoutMs ?? this.deadlineMs;
  }

  /** A pooler that has no server connection beside the lock's does not refuse a query, but lets it wait. */
  async checkSecondConnection(query: () => Promise<unknown>): Promise<void> {
    this.deadlineMs = this.settings.databaseTimeoutMs ?? LOCK_DEADLINE_MS;
    const lateAt = performance.now() + this.deadlineMs;
    try {
      await query();
    } catch (error) {
      if (isConnectionLimit(error) || performance.now() < lateAt) throw error;
      throw unusable(
        'a second connection got no answer',
        "A process needs two connections to start. Raise the pooler's pool size, which is default_pool_size in PgBouncer.",
      );
    } finally {
      this.deadlineMs = LONG_DEADLINE_MS;
    }
  }

  /** The migrator takes no lock, and several processes may start together. */
  async underMigrationLock<Result>(work: (place: Place) => Promise<Result>): Promise<Result> {
    const lock = new (clientClass(() => LOCK_DEADLINE_MS))(this.clientConfig).on('error', () => undefined);
    let heartbeat: NodeJS.Timeout | undefined;
    try {
      await lock.connect().catch((error: unknown) => {
        throw failureAtStart(error) ?? unreachable(error);
      });
      const place = await this.takeLock(lock);
      // This keeps the lock, and notices a silent server long before the migration's own deadline would.
      const beat = (): Promise<unknown> => lock.query('select');
      const abort = (): void => this.clients.forEach((client) => client.abort('The migration lock was lost'));
      heartbeat = setInterval(() => void beat().catch(abort), LOCK_DEADLINE_MS / 4);
      const result = await work(place);
      clearInterval(heartbeat);
      await lock.query('commit');
      return result;
    } catch (error) {
      throw failureAtStart(error) ?? error;
    } finally {
      clearInterval(heartbeat);
      await lock.end();
    }
  }

  /** It waits outside a transaction, since waiting processes could otherwise use up a pooler's connections. */
  private async takeLock(lock: pg.Client): Promise<Place> {
    for (let tries = 1; ; tries++) {
      await lock.query('begin');
      const { rows } = await lock.query<Place>(
        `select current_database() as database, coalesce(
           (select nspname from pg_class join pg_namespace schema on schema.oid = relnamespace
            where pg_class.oid = to_regclass('mikro_orm_migrations')), current_schema()) as schema
         where pg_try_advisory_xact_lock(hashtext('lockwarden migrations'))`,
      );
      if (rows[0]) return rows[0];
      await lock.query('rollback');
      if (tries === 10) this.log.info({}, 'Waiting for another process to finish migrating the database');
      await sleep(LOCK_RETRY_MS);
    }
  }
}

function clientClass(deadlineMs: () => number, open?: Set<TimedClient>): new (config?: pg.ClientConfig) => pg.Client {
  return class extends TimedClient {
    constructor(config?: pg.ClientConfig) {
      super(config);
      open?.add(this);
      this.once('end', () => open?.delete(this));
    }

    protected deadlineMs(): number {
      return deadlineMs();
    }
  };
}

const GRANT =
  'Give the role a schema to create and own its tables in: GRANT USAGE, CREATE ON SCHEMA public TO the role.';

/** By SQLSTATE. */
const REMEDIES: Readonly<Record<string, string>> = {
  '25006': 'Point DATABASE_URL at the primary server.',
  '28000': "Check the role in DATABASE_URL, its sslmode, and the server's pg_hba.conf.",
  '28P01': 'Check the role and the password in DATABASE_URL.',
  '3D000': 'Create the database, or correct its name in DATABASE_URL.',
  '3F000': GRANT,
  '42501': `The role needs CONNECT on the database. ${GRANT}`,
};

function failureAtStart(error: unknown): Failure | undefined {
  if (error instanceof Failure) return error;
  const remedy = isConnectionLimit(error)
    ? 'A process needs two connections to start. Raise the limit, or lower DATABASE_POOL_SIZE in the other processes.'
    : REMEDIES[String((error as { code?: unknown } | null)?.code)];
  if (!remedy) return isDatabaseOutage(error) ? unreachable(error) : undefined;
  return unusable(messageOf(error), remedy);
}

function unusable(cause: string, remedy: string): Failure {
  return new Failure('unavailable', `The database at DATABASE_URL cannot be used: ${cause}. ${remedy}`);
}

function unreachable(error: unknown): Failure {
  const remedy = 'Check the address, and that the server and any pooler are running and accept this role.';
  return new Failure('unavailable', `The database at DATABASE_URL cannot be reached: ${messageOf(error)}. ${remedy}`);
}
