import 'reflect-metadata';
import { DEFINITIONS } from '../../src/core/ecosystems/index.js';
import { readOsvRecord } from '../../dist/src/core/advisories/osv-record.js';
import { beginAttempt } from '../../dist/src/modules/advisories/feed.queries.js';
import { GenerationWriter } from '../../dist/src/modules/advisories/generation-writer.js';
import { Database } from '../../dist/src/platform/database/database.js';
import { Log } from '../../dist/src/platform/logging/log.js';
import { SCHEMA } from '../../dist/src/schema.js';
import { osvRecord } from '../support/osv-export.js';
import { createStorage } from '../support/storage.js';

const CURSOR = { source: 'test', zipStamp: null, fullPassAt: 0, newestAt: 0, skipped: 0 };
let storage, database;

beforeAll(async () => {
  storage = await createStorage();
  const settings = { dataDir: storage.env.DATA_DIR, databaseUrl: storage.env.DATABASE_URL };
  database = await Database.open(settings, SCHEMA, new Log({ logLevel: 'silent' }));
});
beforeEach(() => database.system().execute('truncate advisory_feed, advisory_revision'));
afterAll(async () => {
  await database.close();
  await storage.remove();
});

async function begin() {
  const { number } = await beginAttempt(database.system(), 'npm');
  return GenerationWriter.begin(database.system(), 'npm', number, new AbortController().signal);
}

const reading = (id, name = 'left-pad') =>
  readOsvRecord(osvRecord({ id, name, modified: '2025-01-01T00:00:00.123Z' }), DEFINITIONS.npm);
const rows = () => database.system().execute('select advisory_id, packages, former_packages from advisory_revision');

async function sync(...records) {
  const writer = await begin();
  await writer.write(records);
  return writer.publish(CURSOR);
}

it('shuts out a stalled sync once another has begun', async () => {
  const stalled = await begin();
  await stalled.write([reading('STALE-1')]);
  await sync(reading('FRESH'));
  await expect(stalled.write([reading('STALE-2')])).rejects.toThrow('took over');
  await expect(stalled.publish(CURSOR)).rejects.toThrow('took over');
  expect(await rows()).toMatchObject([{ advisory_id: 'FRESH' }]);
});

it('writes nothing for an unchanged record, and keeps its time to the millisecond', async () => {
  await sync(reading('A'));
  expect(await sync(reading('A'))).toEqual({ written: 0, count: 1 });
  expect([...(await (await begin()).modifiedTimes(['A', 'B']))]).toEqual([['A', reading('A').modified]]);
});

it('keeps one row for an advisory, naming every package that it has affected', async () => {
  for (const name of ['one', 'two', 'three']) await sync(reading('A', name));
  expect(await rows()).toEqual([{ advisory_id: 'A', packages: ['three'], former_packages: ['two', 'one'] }]);
});
