import 'reflect-metadata';
import { DEFINITIONS } from '../../src/core/ecosystems/index.js';
import { readOsvRecord } from '../../dist/src/core/advisories/osv-record.js';
import { readLines, recordsNamed } from '../../dist/src/modules/advisories/advisory-bucket.queries.js';
import { packagesChangedSince, recordChange } from '../../dist/src/modules/advisories/advisory-change.queries.js';
import { beginAttempt } from '../../dist/src/modules/advisories/feed.queries.js';
import { GenerationWriter } from '../../dist/src/modules/advisories/generation-writer.js';
import { Database } from '../../dist/src/platform/database/database.js';
import { Log } from '../../dist/src/platform/logging/log.js';
import { SCHEMA } from '../../dist/src/schema.js';
import { bucketOf, idOf, packRecord } from '../../dist/src/upstream/feeds/packed-records.js';
import { osvRecord } from '../support/osv-export.js';
import { createStorage } from '../support/storage.js';

const CURSOR = { source: 'test', zipStamp: null, fullPassAt: 0, newestAt: 0, skipped: 0 };
let storage, database;

beforeAll(async () => {
  storage = await createStorage();
  const settings = { dataDir: storage.env.DATA_DIR, databaseUrl: storage.env.DATABASE_URL };
  database = await Database.open(settings, SCHEMA, new Log({ logLevel: 'silent' }));
});
beforeEach(() => database.system().execute('truncate advisory_feed, advisory_bucket, advisory_change'));
afterAll(async () => {
  await database.close();
  await storage.remove();
});

async function begin() {
  const { number } = await beginAttempt(database.system(), 'npm');
  return GenerationWriter.begin(database.system(), 'npm', number);
}

const reading = (id, name = 'left-pad', fields = {}) =>
  packRecord(
    readOsvRecord(osvRecord({ id, name, modified: '2025-01-01T00:00:00.123Z', ...fields }), DEFINITIONS.npm),
    true,
  );
const rowCount = async () => (await database.system().execute('select bucket from advisory_bucket')).length;
const generation = async () => (await database.system().execute('select generation from advisory_feed'))[0].generation;
const changedSince = async (since) => (await packagesChangedSince(database.system(), since))?.sort() ?? null;

async function publishedIds() {
  const ids = [];
  for await (const lines of readLines(database.system(), { ecosystem: 'npm' })) ids.push(...lines.map(idOf));
  return ids.sort();
}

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
  expect([await publishedIds(), await rowCount()]).toEqual([['FRESH'], 1]);
});

it('writes nothing for an unchanged record, and keeps its time to the millisecond', async () => {
  await sync(reading('A'));
  expect(await sync(reading('A'))).toEqual({ written: 0, count: 1 });
  expect([...(await (await begin()).modifiedTimes(['A', 'B']))]).toEqual([['A', reading('A').modified]]);
});

it('keeps one row for a bucket, and names every package that an advisory has affected since a generation', async () => {
  await sync(reading('A', 'one'));
  const first = await generation();
  for (const name of ['two', 'three']) await sync(reading('A', name));
  expect([await rowCount(), await changedSince(first)]).toEqual([1, ['one', 'three', 'two']]);
  expect(await changedSince(await generation())).toEqual([]);
});

it("shows a bucket's change only once it is published, and keeps its other records with their own details", async () => {
  expect(new Set(['MAL-101', 'MAL-102', 'MAL-103'].map(bucketOf)).size).toBe(1);
  const details = 'Two\nlines, a\ttab and a \0';
  await sync(reading('MAL-101'), reading('MAL-102', 'other', { details, aliases: ['GHSA-alias'] }));
  const writer = await begin();
  await writer.write([reading('MAL-103')]);
  await writer.keepOnly(new Set(['MAL-102', 'MAL-103']));
  expect(await publishedIds()).toEqual(['MAL-101', 'MAL-102']);
  await writer.publish(CURSOR);
  expect(await publishedIds()).toEqual(['MAL-102', 'MAL-103']);
  const found = await recordsNamed(database.system(), 'npm', ['GHSA-alias']);
  expect(found.map((record) => [idOf(record.line), JSON.parse(record.details).details])).toEqual([
    ['MAL-102', details],
  ]);
});

it('says that every package may have changed, when many have or the generation is long past', async () => {
  await sync(...Array.from({ length: 2001 }, (_, index) => reading(`MAL-${index}`, `package-${index}`)));
  expect(await changedSince(0)).toBeNull();

  await database.system().execute('truncate advisory_change');
  await database.system().execute("insert into advisory_change select generate_series(1, 1500), '{old}'");
  await recordChange(database.system(), 1501, new Set(['null']));
  expect([await changedSince(10), await changedSince(499), await changedSince(500)]).toEqual([
    null,
    null,
    ['null', 'old'],
  ]);
});
