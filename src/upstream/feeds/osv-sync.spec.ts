import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { osvRecord, startOsvFake, writeOsvExport, zipOf } from '../../../test/support/osv-export.js';
import { OperatorHttpClient } from '../http/operator-http-client.js';
import { describeFeedFailure, openFeedSource } from './feed-source.js';
import { syncOsv } from './osv-sync.js';
import { packagesOf } from './packed-records.js';
import { acceptanceBy } from './shrinkage.js';
import { countBySource } from './source-counts.js';

const HOUR = 3_600_000;
const START = Date.parse('2025-06-01T00:00:00Z');
const at = (hours) => new Date(START + hours * HOUR).toISOString();
const record = (id, hours = 0, fields = {}) => osvRecord({ id, modified: at(hours), ...fields });
const json = (id) => JSON.stringify(record(id));

const http = new OperatorHttpClient({ env: {}, backoffMs: 1 });
let fake, folder, held, cursor, writes;

beforeEach(async () => {
  fake = await startOsvFake([record('A'), record('B')], { incremental: true });
  folder = await mkdtemp(join(tmpdir(), 'osv-'));
  [held, cursor] = [new Map(), undefined];
});
afterEach(() => Promise.all([fake.close(), rm(folder, { recursive: true })]));
afterAll(() => http.close());

/** Returns the ids that are live afterwards. */
async function sync(hours = 1, location = fake.url, force = false) {
  const next = new Map(held);
  fake.requests.length = writes = 0;
  const sink = {
    modifiedTimes: async (ids) => new Map(ids.filter((id) => next.has(id)).map((id) => [id, next.get(id).modified])),
    packagesOf: async (id) => packagesOf(next.get(id)?.line ?? ''),
    write: async (records) => records.forEach((each) => next.set(each.id, each) && writes++),
    keepOnly: async (ids) => [...next.keys()].forEach((id) => ids.has(id) || next.delete(id)),
    liveCounts: () => countBySource([...next.keys()].filter((id) => next.get(id).status === 'live')),
  };
  cursor = await syncOsv({
    source: openFeedSource(location, http),
    ecosystem: 'npm',
    sink,
    cursor,
    now: START + hours * HOUR,
    acceptance: acceptanceBy('sync', 'service', force),
  });
  held = next;
  return [...held.values()]
    .filter(({ status }) => status === 'live')
    .map(({ id }) => id)
    .sort();
}
const fetched = () => fake.requests.map(({ url }) => url).filter((url) => !url.endsWith('.csv'));

it('fetches only the records that changed, late arrivals included', async () => {
  await sync();
  await fake.publish([record('A'), record('B', 2, { withdrawn: at(2) }), record('LATE', -5)]);
  expect(await sync(3)).toEqual(['A', 'LATE']);
  expect(fetched().sort()).toEqual(['/npm/B.json', '/npm/LATE.json']);
  await sync(4);
  expect(fetched()).toEqual([]);
});

it('follows a withdrawal into [EMPTY], and fetches no stranger from there', async () => {
  await sync();
  const emptied = { withdrawn: at(2), affected: [] };
  await fake.publish([record('A'), record('B', 2, emptied), record('PYSEC-1', 2, emptied)]);
  expect(await sync(3)).toEqual(['A']);
  expect(fetched()).toEqual(['/%5BEMPTY%5D/B.json']);
});

it('removes a vanished record in the daily full pass', async () => {
  await sync();
  await fake.publish([record('A')]);
  expect(await sync(2)).toEqual(['A', 'B']);
  expect(await sync(26)).toEqual(['A']);
});

it('does not let a lagging zip undo newer records', async () => {
  await sync();
  await fake.publish([record('A', 2, { withdrawn: at(2) }), record('B'), record('NEW', 2)]);
  await sync(3);
  fake.files.set('npm/all.zip', await zipOf({ 'B.json': json('B'), 'A.json': json('A') }));
  expect(await sync(26)).toEqual(['B', 'NEW']);
});

it.each([
  ['there is no change list', () => fake.files.delete('npm/modified_id.csv')],
  ['the change list is a web page', () => fake.files.set('npm/modified_id.csv', '<html>')],
  ['a listed record is missing', () => fake.files.delete('npm/C.json')],
  [
    'too much has changed',
    () => fake.files.set('npm/modified_id.csv', Array.from({ length: 1001 }, (_, i) => `${at(2)},N-${i}`).join('\r\n')),
  ],
])('reads the zip when %s', async (_, arrange) => {
  await sync();
  await fake.publish([record('A'), record('C', 2)]);
  arrange();
  expect(await sync(3)).toEqual(['A', 'C']);
});

it.each(['server', 'folder'])('skips the unchanged zip of a %s', async (kind) => {
  const publish = (records) => (kind === 'server' ? fake.publish(records, {}) : writeOsvExport(folder, records));
  const location = kind === 'server' ? `${fake.url}/` : folder;
  await publish([record('A')]);
  await sync(1, location);
  await sync(2, location);
  expect(writes).toBe(0);
  await publish([record('B')]);
  expect(await sync(3, location)).toEqual(['B']);
});

it('starts afresh from another source', async () => {
  await sync();
  expect(await sync(2, await writeOsvExport(folder, [record('OLD', -999)], { incremental: true }))).toEqual(['OLD']);
});

it('lets a bad record cost only its own update', async () => {
  await sync();
  const files = {
    'A.json': '{"id":',
    'C.json': `\uFEFF${json('C')}`,
    'HUGE.json': ' '.repeat(9_000_000),
    '._C.json': '\0',
    README: '',
  };
  fake.files.clear();
  fake.files.set('npm/all.zip', await zipOf(files));
  expect(await sync(2)).toEqual(['A', 'C']);
  expect(cursor.skipped).toBe(2);
});

it('reads records that were saved as UTF-16, or under a name in capitals', async () => {
  const utf16 = (id) => Buffer.from(`\uFEFF${json(id)}`, 'utf16le');
  const files = { 'A.json': json('A'), 'B.JSON': json('B'), 'C.json': utf16('C'), 'D.json': utf16('D').swap16() };
  fake.files.set('npm/all.zip', await zipOf(files));
  expect(await sync()).toEqual(['A', 'B', 'C', 'D']);
});

it('lists the packages of unreadable records until they can be read', async () => {
  await sync();
  await fake.publish([record('A', 2), record('B'), record('C', 2), record('D', 2, { name: 'dd', versions: 'all' })]);
  fake.files.set('npm/A.json', '');
  fake.files.set('npm/C.json', JSON.stringify(record('C', 2, { name: '@c/c' })).slice(0, -40));
  await sync(3);
  expect(Object.fromEntries(cursor.unreadable)).toEqual({ A: 'left-pad', C: '@c/c', D: 'dd' });
  fake.files.set('npm/modified_id.csv', `${at(2)},A`);
  fake.files.set('npm/A.json', json('A'));
  await sync(4);
  expect(Object.fromEntries(cursor.unreadable)).toEqual({ C: '@c/c', D: 'dd' });
  await fake.publish([record('A', 5)]);
  await sync(30);
  expect(cursor.unreadable).toEqual([]);
});

it('stops listing unreadable records past a thousand', async () => {
  const broken = Array.from({ length: 1001 }, (_, i) => record(`N-${i}`, 0, { versions: 'all' }));
  fake.files.set(
    'npm/all.zip',
    await zipOf(Object.fromEntries([record('A'), ...broken].map((each) => [`${each.id}.json`, JSON.stringify(each)])), {
      compress: false,
    }),
  );
  await sync();
  expect(cursor.unreadable).toBe('too-many');
});

describe('an export that shrinks', () => {
  const many = (source, count, ...rest) => Array.from({ length: count }, (_, i) => record(`${source}-${i}`, ...rest));
  const syncTo = async (records, hours, force = false) => {
    await fake.publish(records, {});
    return (await sync(hours, fake.url, force)).length;
  };

  it('is held against the most that it has had, until an operator accepts it', async () => {
    await syncTo(many('GHSA', 120), 1);
    expect(await syncTo(many('GHSA', 108), 2)).toBe(108);
    await expect(syncTo(many('GHSA', 107), 3)).rejects.toThrow(
      /npm export has 107 GHSA advisories, under 90% of the 120 .*advisories sync --into service --force/,
    );
    expect(await syncTo(many('GHSA', 60), 4, true)).toBe(60);
    expect(await syncTo(many('GHSA', 59), 5)).toBe(59);
    await expect(syncTo(many('GHSA', 33), 6)).rejects.toThrow('of the 60 ');
  });

  it('is refused when malware hides the loss of the other advisories', async () => {
    await syncTo([...many('GHSA', 20), ...many('MAL', 200)], 1);
    await expect(syncTo(many('MAL', 220), 2)).rejects.toThrow('has 0 GHSA advisories');
  });

  it('is refused from another source, and against data that was stored without marks', async () => {
    await syncTo(many('GHSA', 40), 1);
    cursor = { ...cursor, marks: undefined, counts: undefined };
    await expect(sync(2, await writeOsvExport(folder, many('GHSA', 22)))).rejects.toThrow('of the 40 ');
  });

  it.each([
    ['withdrawn', { withdrawn: at(2) }],
    ['stripped of their packages', { affected: [] }],
  ])('is refused when its records are %s one by one', async (_, fields) => {
    await syncTo(many('GHSA', 40), 1);
    await fake.publish([...many('GHSA', 20, 2, fields), ...many('GHSA', 40).slice(20)]);
    fake.files.delete('npm/all.zip');
    await expect(sync(3)).rejects.toThrow('has 20 GHSA advisories');
  });
});

it('does not move the cursor to a date in the future', async () => {
  await fake.publish([record('A'), record('B', 9999)]);
  expect(await sync()).toEqual(['A', 'B']);
  expect(cursor.newestAt).toBe(START);
});

it.each([
  ['a truncated zip', (zip) => zip.subarray(0, -30), /damaged or incomplete/],
  [
    'a flipped byte',
    (zip) => Buffer.from(zip.toString('latin1').replace('left-pad', 'left-pod'), 'latin1'),
    /checksum/,
  ],
  ['an empty zip', () => zipOf({}), /no usable advisory/],
  ["another ecosystem's zip", () => fake.files.get('NuGet/all.zip'), /no usable advisory/],
  ['a server error', () => (_, response) => response.writeHead(500).end(), /answered 500/],
  [
    'a dropped connection',
    (zip) => (_, response) => response.writeHead(200).write(zip.subarray(0, 50), () => response.destroy()),
    /127\.0\.0\.1/,
  ],
])('fails on %s', async (_, damage, message) => {
  fake.files.set('npm/all.zip', await damage(await zipOf({ 'A.json': json('A') }, { compress: false })));
  await expect(sync()).rejects.toThrow(message);
});

it('names neither a local path nor a password when it fails', async () => {
  await writeFile(join(folder, 'npm'), 'not a folder');
  fake.files.clear();
  for (const location of [
    folder,
    join(folder, 'absent'),
    `${fake.url.replace('//', '//user:hunter2@')}?token=hunter2`,
  ]) {
    const message = await sync(1, location).catch(describeFeedFailure);
    expect(message).toContain('npm/all.zip');
    expect(message).not.toMatch(/hunter2|osv-/);
  }
});
