// Makes the migrated, empty databases that storage.js copies. It runs outside Jest, which would transform the build.
import 'reflect-metadata';
import { join } from 'node:path';
import { Database } from '../../dist/src/platform/database/database.js';
import { Log } from '../../dist/src/platform/logging/log.js';
import { SCHEMA } from '../../dist/src/schema.js';
import { createDatabase } from './postgres.js';

const { TEST_SCRATCH, TEST_DATABASE_URL, TEST_TEMPLATE_DATABASE } = process.env;

const migrate = async (settings) => (await Database.open(settings, SCHEMA, new Log({ logLevel: 'warn' }))).close();

await migrate({ dataDir: join(TEST_SCRATCH, 'template') });
if (TEST_DATABASE_URL) await migrate({ databaseUrl: await createDatabase(TEST_TEMPLATE_DATABASE) });
