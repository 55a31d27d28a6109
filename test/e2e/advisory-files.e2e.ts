import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCli } from '../support/cli.js';
import { osvRecord, writeOsvExport } from '../support/osv-export.js';
import { eventually, TestService } from '../support/service.js';
import { createStorage, onServer, scratchFolder } from '../support/storage.js';

const NAMES = ['left-pad', 'is-odd', 'is-even', 'pad-left'];
const RECORDS = NAMES.map((name) => osvRecord({ id: `GHSA-${name}`, name }));
let service, temporary, osv;

const filesIn = (folder) =>
  readdirSync(folder)
    .filter((name) => name.startsWith('lockwarden-feed-'))
    .map((name) => join(folder, name));

const leftFiles = () => filesIn(temporary).filter((path) => path.endsWith('.left'));

/** Gives the ids found, or the status of a refusal. */
async function audit(name) {
  const lockfile = { lockfileVersion: 3, packages: { '': {}, [`node_modules/${name}`]: { version: '1.0.0' } } };
  const request = { filename: 'package-lock.json', content: JSON.stringify(lockfile) };
  const { status, body } = await service.admin.post('/api/audit', request);
  return status === 200 ? body.reports[0].enrichedVulnerabilities.map(({ id }) => id) : status;
}

/** The audit may be refused for a while, but it must never come out clean. */
async function expectFoundAgain(name) {
  const answers = [];
  await eventually(async () => {
    answers.push(await audit(name));
    expect(answers.at(-1)).toEqual([`GHSA-${name}`]);
  });
  expect(answers.slice(0, -1).filter((answer) => answer !== 503)).toEqual([]);
}

const npmFeed = async () =>
  (await service.anonymous.get('/api/health')).body.advisories.feeds.find(({ name }) => name === 'osv-npm');

beforeAll(async () => {
  temporary = scratchFolder();
  osv = await writeOsvExport(scratchFolder(), RECORDS);
  service = await TestService.start({ TMPDIR: temporary, OSV_URL: osv, ADVISORY_SYNC_SECONDS: '1' });
  await eventually(async () => expect(await audit('left-pad')).toEqual(['GHSA-left-pad']));
});
afterAll(() => service.dispose());

// Each test goes on from where the last one left the service.
it('writes a damaged file again, and never calls the package clean', async () => {
  for (const path of filesIn(temporary)) {
    writeFileSync(path, readFileSync(path, 'latin1').replace('is-odd\n', 'is-odD\n'), 'latin1');
  }
  await expectFoundAgain('is-odd');
});

it('writes deleted files again without being asked for them', async () => {
  for (const path of filesIn(temporary)) rmSync(path);
  await eventually(() => expect(filesIn(temporary).filter((path) => path.endsWith('.table'))).toHaveLength(2));
  await expectFoundAgain('is-even');
});

it('keeps the unchanged advisories, and the replaced file, when a sync changes one', async () => {
  const before = filesIn(temporary);
  const moved = osvRecord({ id: 'GHSA-left-pad', name: 'right-pad', modified: new Date().toISOString() });
  await writeOsvExport(osv, [moved, ...RECORDS.slice(1)]);
  await eventually(async () => expect(await audit('right-pad')).toEqual(['GHSA-left-pad']));
  expect([await audit('left-pad'), await audit('is-odd')]).toEqual([[], ['GHSA-is-odd']]);
  expect(filesIn(temporary)).toEqual(expect.arrayContaining(before));
});

it("deletes a killed process's files once they have expired, and leaves only its current ones when it stops", async () => {
  await service.kill();
  const [expired, ...recent] = filesIn(temporary);
  utimesSync(expired, 0, 0);
  await service.restart({ OSV_URL: '' });
  expect(await audit('is-odd')).toEqual(['GHSA-is-odd']);
  await service.process.stop();
  expect(filesIn(temporary).filter((path) => !path.endsWith('.left'))).toEqual(recent);
  expect(leftFiles()).toHaveLength(2);
});

it('takes the files that the last process left, and writes one again if it is damaged', async () => {
  const inodes = () => filesIn(temporary).map((path) => statSync(path).ino);
  const before = inodes();
  for (const path of leftFiles()) {
    writeFileSync(path, readFileSync(path, 'latin1').replace('is-odd\n', 'is-odD\n'), 'latin1');
  }
  await service.restart({ OSV_URL: '' });
  expect(leftFiles()).toEqual([]);
  expect(before).toEqual(expect.arrayContaining(inodes()));
  await expectFoundAgain('is-odd');
});

it('does not take a file once its feed has changed', async () => {
  await service.process.stop();
  await writeOsvExport(osv, [...RECORDS, osvRecord({ id: 'GHSA-late', name: 'late' })]);
  const env = { ...service.env, OSV_URL: osv };
  expect(await runCli(['advisories', 'sync'], { env })).toMatchObject({ status: 0 });
  await service.restart({ OSV_URL: '' });
  expect(await audit('late')).toEqual(['GHSA-late']);
});

it('follows a database that is replaced by one with other advisories under the same generation', async () => {
  const other = await createStorage();
  const records = [osvRecord({ id: 'GHSA-other', name: 'other' }), ...RECORDS];
  const path = await writeOsvExport(scratchFolder(), records);
  expect(await runCli(['advisories', 'import', path], { env: other.env })).toMatchObject({ status: 0 });
  const [{ feed, buckets }] = await service.sql.call(
    other,
    `select (select to_jsonb(feed) from advisory_feed feed where ecosystem = 'npm') as feed,
            (select jsonb_agg(stored) from advisory_bucket stored where ecosystem = 'npm')::text as buckets`,
  );
  await other.remove();

  const [{ generation }] = await service.sql("select generation from advisory_feed where ecosystem = 'npm'");
  await service.sql("delete from advisory_bucket where ecosystem = 'npm'");
  await service.sql('insert into advisory_bucket select * from jsonb_populate_recordset(null::advisory_bucket, $1)', [
    buckets,
  ]);
  await service.sql(
    `with removed as (delete from advisory_feed where ecosystem = 'npm' returning 1)
     insert into advisory_feed select feed.* from removed, jsonb_populate_record(null::advisory_feed, $1) feed`,
    [{ ...feed, generation }],
  );
  await eventually(async () => expect(await audit('other')).toEqual(['GHSA-other']));
  await service.restart();
  expect([await audit('other'), await audit('late')]).toEqual([['GHSA-other'], []]);
});

it('uses the data folder when the temporary one cannot be written', async () => {
  await service.restart({ TMPDIR: join(temporary, 'absent') });
  expect(await audit('is-odd')).toEqual(['GHSA-is-odd']);
  expect(filesIn(service.env.DATA_DIR)).toHaveLength(2);
});

// The embedded database cannot run without a data folder.
(onServer ? describe : describe.skip)('with no folder that can be written', () => {
  it('says so, and recovers when there is one again', async () => {
    await service.restart({ TMPDIR: temporary, DATA_DIR: join(temporary, 'absent') });
    rmSync(temporary, { recursive: true });
    await eventually(async () => expect((await npmFeed()).error).toContain('TMPDIR'));
    expect([['GHSA-pad-left'], 503]).toContainEqual(await audit('pad-left'));
    mkdirSync(temporary);
    await expectFoundAgain('pad-left');
    await eventually(async () => expect((await npmFeed()).error).toBeNull());
  });
});
