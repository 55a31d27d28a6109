import { Migrator } from '@mikro-orm/migrations';
import { MikroORM, type EntityManager, type Options } from '@mikro-orm/postgresql';
import pg from 'pg';
import { Failure, messageOf } from '../../core/model/errors.js';
import type { Settings } from '../config/settings.js';
import type { Log } from '../logging/log.js';
import { TENANT_FILTER, type TenantScope } from '../tenancy/tenant.entity.js';
import { releaseBrokenConnections } from './broken-connections.js';
import { checkOrSetUp } from './check-or-set-up.js';
import type { ControlConnection } from './embedded/control-socket.js';
import { EmbeddedDatabase } from './embedded/embedded-database.js';
import { reachEmbedded } from './embedded/reach-embedded.js';

export interface Schema {
  readonly entities: NonNullable<Options['entities']>;
  readonly migrations: NonNullable<NonNullable<Options['migrations']>['migrationsList']>;
}

type Location = Pick<Settings, 'databaseUrl' | 'dataDir'>;
/** To the embedded database: this process's own, or a running server's. */
type Link = EmbeddedDatabase | ControlConnection;

const CONNECT_TIMEOUT_MS = 10_000;
/** The system's own delay is two hours, for which a query to a server that vanished would hang. */
const KEEP_ALIVE_MS = 10_000;

/**
 * PostgreSQL, embedded or a server. The embedded one has a single backend, so inside a transaction use only that
 * transaction's entity manager, and await no queue and no network.
 */
export class Database {
  private constructor(
    readonly orm: MikroORM,
    /** For other users of node-postgres, such as the queues. */
    readonly clientConfig: pg.PoolConfig,
    private readonly link: Link | undefined,
  ) {}

  /** Connects and migrates. */
  static async open(settings: Location, schema: Schema, log: Log): Promise<Database> {
    const link = settings.databaseUrl ? undefined : await EmbeddedDatabase.open(settings.dataDir);
    return this.connect(settings, link, schema, log, ({ migrator }) => migrator.up());
  }

  /**
   * For a command, whether or not the service runs. It sets up an empty database but migrates no other, since
   * processes of another version may be using it. `prepare` takes the place of that step, under the migration lock.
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

  /** Undefined unless the database runs inside this process. */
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
