import { Migrator } from '@mikro-orm/migrations';
import { MikroORM, type EntityManager, type Options } from '@mikro-orm/postgresql';
import pg from 'pg';
import { Failure, messageOf } from '../../core/model/errors.js';
import type { Settings } from '../config/settings.js';
import type { Log } from '../logging/log.js';
import { TENANT_FILTER, type TenantScope } from '../tenancy/tenant.entity.js';
import { Driver } from './driver.js';
import type { ControlConnection } from './embedded/control-socket.js';
import { EmbeddedDatabase } from './embedded/embedded-database.js';
import { reachEmbedded } from './embedded/reach-embedded.js';

export interface Schema {
  readonly entities: NonNullable<Options['entities']>;
  readonly migrations: NonNullable<NonNullable<Options['migrations']>['migrationsList']>;
}

type Location = Pick<Settings, 'databaseUrl' | 'dataDir'>;
/** A link to the embedded database, which runs either in this process or in a running server. */
type Link = EmbeddedDatabase | ControlConnection;

const CONNECT_TIMEOUT_MS = 10_000;
/** The system's default is two hours, and a query to a server that vanished would hang for that long. */
const KEEP_ALIVE_MS = 10_000;

/**
 * PostgreSQL, embedded or a server. The embedded one has a single backend, so inside a transaction use only that
 * transaction's entity manager, and await no queue and no network.
 */
export class Database {
  private constructor(
    readonly orm: MikroORM,
    /** The connection settings for other users of node-postgres, such as the queues. */
    readonly clientConfig: pg.PoolConfig,
    private readonly link: Link | undefined,
  ) {}

  /** Connects and migrates. */
  static async open(settings: Location, schema: Schema, log: Log): Promise<Database> {
    const link = settings.databaseUrl ? undefined : await EmbeddedDatabase.open(settings.dataDir);
    return this.connect(settings, link, schema, log, ({ migrator }) => migrator.up());
  }

  /**
   * Connects for a command, whether or not the service is running. It sets up an empty database but never migrates an
   * existing one, which another version may be using. `prepare` replaces that step, under the migration lock.
   */
  static async join(
    settings: Location,
    schema: Schema,
    log: Log,
    prepare = (orm: MikroORM): Promise<void> => checkOrSetUp(orm, schema.migrations.length),
  ): Promise<Database> {
    const link = settings.databaseUrl ? undefined : await reachEmbedded(settings.dataDir);
    return this.connect(settings, link, schema, log, prepare);
  }

  private static async connect(
    settings: Location,
    link: Link | undefined,
    schema: Schema,
    log: Log,
    migrate: (orm: MikroORM) => Promise<unknown>,
  ): Promise<Database> {
    const clientConfig = link?.clientConfig ?? {
      connectionString: settings.databaseUrl,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: KEEP_ALIVE_MS,
    };
    const orm = await MikroORM.init({
      driver: Driver,
      entities: schema.entities,
      dbName: clientConfig.database ?? new pg.Client(clientConfig).database,
      driverOptions: { ...clientConfig, onPoolCreated: releaseBrokenConnections },
      ensureDatabase: false,
      extensions: [Migrator],
      migrations: { migrationsList: schema.migrations, snapshot: false, silent: true },
      schemaGenerator: { ignoreSchema: ['bullmq'] },
      filtersOnRelations: false,
      autoJoinRefsForFilters: false,
      colors: false,
      logger: (message) => log.warn({}, message),
    });
    const database = new Database(orm, clientConfig, link);
    try {
      await database.underMigrationLock(() => migrate(orm));
    } catch (error) {
      await database.close();
      throw error;
    }
    return database;
  }

  /** Returns the embedded database if it runs inside this process. */
  get embedded(): EmbeddedDatabase | undefined {
    return this.link instanceof EmbeddedDatabase ? this.link : undefined;
  }

  /** A fresh unit of work that sees one organization's records. */
  forOrganization(organizationId: string): EntityManager {
    return this.fork({ organizationId });
  }

  /** A fresh unit of work that sees everything: for global data, sign-in and background work. */
  system(): EntityManager {
    return this.fork({ system: true });
  }

  async close(): Promise<void> {
    await this.orm.close();
    await this.link?.close();
  }

  private fork(scope: TenantScope): EntityManager {
    const em = this.orm.em.fork();
    em.setFilterParams(TENANT_FILTER, scope);
    return em;
  }

  private async underMigrationLock(work: () => Promise<unknown>): Promise<void> {
    if (this.link) {
      await work();
      return;
    }
    // The migrator takes no lock, and several processes may start together.
    const lock = new pg.Client(this.clientConfig).on('error', () => undefined);
    await lock.connect().catch((error: unknown) => {
      throw new Failure('unavailable', `The database at DATABASE_URL cannot be reached: ${messageOf(error)}.`);
    });
    try {
      await lock.query("select pg_advisory_lock(hashtext('lockwarden migrations'))");
      await work();
    } finally {
      await lock.end();
    }
  }
}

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

/** Sets up an empty database, and refuses one of another version or another program. */
export async function checkOrSetUp({ em, migrator }: MikroORM, migrationCount: number): Promise<void> {
  const tables = await em.execute<{ name: string }[]>(
    "select tablename as name from pg_tables where schemaname = current_schema() and tablename <> 'mikro_orm_migrations'",
  );
  if (tables.length === 0) return void (await migrator.up());
  // In a pipeline, DATABASE_URL often belongs to the project under test.
  if (!tables.some(({ name }) => name === 'advisory_feed')) {
    throw new Failure('conflict', "The database holds another program's tables, so it was left alone.");
  }
  const { length } = await migrator.getExecuted();
  if (length === migrationCount) return;
  const [age, advice] =
    length < migrationCount
      ? ['an older', 'start this version of the service once to upgrade it']
      : ['a newer', "use that version's command"];
  throw new Failure('conflict', `The database belongs to ${age} version of Lockwarden: ${advice}.`);
}
