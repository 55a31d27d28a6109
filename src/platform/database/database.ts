import { Migrator } from '@mikro-orm/migrations';
import { MikroORM, type EntityManager, type Options } from '@mikro-orm/postgresql';
import type pg from 'pg';
import { Failure } from '../../core/model/errors.js';
import type { Settings } from '../config/settings.js';
import type { Log } from '../logging/log.js';
import { TENANT_FILTER, type TenantScope } from '../tenancy/tenant.entity.js';
import { DatabaseServer, type Place, type ServerSettings } from './database-server.js';
import { Driver } from './driver.js';
import type { ControlConnection } from './embedded/control-socket.js';
import { EmbeddedDatabase } from './embedded/embedded-database.js';
import { reachEmbedded } from './embedded/reach-embedded.js';
import { releaseBrokenConnections, shrinkAtConnectionLimit } from './pool.js';

export interface Schema {
  readonly entities: NonNullable<Options['entities']>;
  readonly migrations: NonNullable<NonNullable<Options['migrations']>['migrationsList']>;
}

type Location = ServerSettings & Pick<Settings, 'dataDir'>;
/** The embedded database runs either in this process or in a running service. */
type Link = DatabaseServer | EmbeddedDatabase | ControlConnection;

/**
 * PostgreSQL, embedded or a server. The embedded one has a single backend, so inside a transaction use only that
 * transaction's entity manager, and await no queue and no network.
 */
export class Database {
  private constructor(
    readonly orm: MikroORM,
    /** The connection settings for other users of node-postgres, such as backups. */
    readonly clientConfig: pg.PoolConfig,
    private readonly link: Link,
  ) {}

  /** Connects and migrates. */
  static async open(settings: Location, schema: Schema, log: Log): Promise<Database> {
    const link = settings.databaseUrl
      ? new DatabaseServer(settings, log)
      : await EmbeddedDatabase.open(settings.dataDir);
    const database = await this.connect(link, schema, log, ({ migrator }) => migrator.up());
    if (link instanceof DatabaseServer) link.shortenDeadline();
    return database;
  }

  /**
   * Connects for a command, whether or not the service is running. It sets up an empty database but never migrates an
   * existing one, which another version may be using. `prepare` replaces that step, under the migration lock.
   * `interruption` cancels the statements that a server is running.
   */
  static async join(
    settings: Location,
    schema: Schema,
    log: Log,
    prepare = (orm: MikroORM): Promise<void> => checkOrSetUp(orm, schema.migrations.length),
    interruption?: AbortSignal,
  ): Promise<Database> {
    const link = settings.databaseUrl
      ? new DatabaseServer(settings, log, interruption)
      : await reachEmbedded(settings.dataDir);
    return this.connect(link, schema, log, prepare);
  }

  private static async connect(
    link: Link,
    schema: Schema,
    log: Log,
    migrate: (orm: MikroORM) => Promise<unknown>,
  ): Promise<Database> {
    const onPoolCreated = (pool: pg.Pool): void => {
      releaseBrokenConnections(pool);
      if (link instanceof DatabaseServer) shrinkAtConnectionLimit(pool, log);
    };
    let database: Database | undefined;
    const setUp = async (place: Place): Promise<Database> => {
      const tableName = `${place.schema ?? 'public'}.mikro_orm_migrations`;
      const orm = await MikroORM.init({
        driver: Driver,
        entities: schema.entities,
        dbName: place.database,
        driverOptions: { ...link.clientConfig, onPoolCreated },
        ensureDatabase: false,
        extensions: [Migrator],
        migrations: { migrationsList: schema.migrations, tableName, snapshot: false, silent: true },
        filtersOnRelations: false,
        autoJoinRefsForFilters: false,
        colors: false,
        logger: (message) => log.warn({}, message),
      });
      database = new Database(orm, link.clientConfig, link);
      if (link instanceof DatabaseServer) await link.checkSecondConnection(() => orm.em.execute('select'));
      await migrate(orm);
      return database;
    };
    try {
      return await (link instanceof DatabaseServer ? link.underMigrationLock(setUp) : setUp(link.clientConfig));
    } catch (error) {
      await database?.close();
      throw error;
    }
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
    if (!(this.link instanceof DatabaseServer)) await this.link.close();
  }

  private fork(scope: TenantScope): EntityManager {
    const em = this.orm.em.fork();
    em.setFilterParams(TENANT_FILTER, scope);
    return em;
  }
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
