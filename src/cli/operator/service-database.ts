import 'reflect-metadata';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { MikroORM } from '@mikro-orm/postgresql';
import { Failure, messageOf } from '../../core/model/errors.js';
import { loadEnvFile } from '../../platform/config/environment.js';
import { Settings } from '../../platform/config/settings.js';
import { Database } from '../../platform/database/database.js';
import { isDatabaseOutage } from '../../platform/database/outage.js';
import { Log } from '../../platform/logging/log.js';
import { SCHEMA } from '../../schema.js';

export interface ServiceDatabase {
  readonly database: Database;
  /** Names the database to the operator, without credentials. */
  readonly name: string;
  /** Aborts on SIGINT or SIGTERM. Long work checks it, so that the database is closed cleanly. */
  readonly signal: AbortSignal;
}

interface Access {
  readonly create: boolean;
  /** Runs instead of setting up an empty database and checking its version. */
  readonly prepare?: (orm: MikroORM, signal: AbortSignal) => Promise<void>;
}

const interrupted = (): Failure => new Failure('unavailable', 'Interrupted.');

/** Returns the settings that `serve` would have in this folder. */
export function serviceSettings(): Settings {
  loadEnvFile();
  return new Settings(process.env);
}

/** Runs a command's work on the service's database, whether or not the service runs. */
export async function withServiceDatabase<Result>(
  settings: Settings,
  { create, prepare }: Access,
  work: (service: ServiceDatabase) => Promise<Result>,
): Promise<Result> {
  const { databaseUrl, dataDir } = settings;
  if (!create && !databaseUrl && !existsSync(join(dataDir, 'postgres'))) {
    const advice = "Run this in the service's folder, or set its DATA_DIR or DATABASE_URL.";
    throw new Failure('not-found', `There is no database in ${dataDir}. ${advice}`);
  }
  const name = `the service's database ${databaseUrl ? 'at DATABASE_URL' : `in ${dataDir}`}`;
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort();
  const handleSignals = (): void => void process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
  const preparation =
    prepare &&
    ((orm: MikroORM): Promise<void> => {
      handleSignals();
      return prepare(orm, interruption.signal);
    });
  const log = new Log({ logLevel: 'error' });
  const database = await Database.join(settings, SCHEMA, log, preparation, interruption.signal).catch(
    (error: unknown) => {
      throw interruption.signal.aborted ? interrupted() : error;
    },
  );
  if (!prepare) handleSignals();
  try {
    return await work({ database, name, signal: interruption.signal });
  } catch (error) {
    if (interruption.signal.aborted) throw interrupted();
    if (error instanceof Failure || !isDatabaseOutage(error)) throw error;
    throw new Failure(
      'unavailable',
      `The connection to ${name} was lost (${messageOf(error)}). Run the command again.`,
    );
  } finally {
    await database.close();
  }
}
