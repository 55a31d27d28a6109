import { ALIASED_FLAWS, FIRST_FLAW, SECOND_FLAW } from '../support/aliased-flaws.js';
import { runCli } from '../support/cli.js';
import { osvRecord, startOsvFake, writeOsvExport, zipOf } from '../support/osv-export.js';
import { eventually, TestService } from '../support/service.js';
import { onServer, scratchFolder } from '../support/storage.js';

const FIRST = osvRecord({ id: 'GHSA-first', name: 'left-pad', fixed: '2.0.0', details: "It's a \0 ? \\ \ud800" });
const SECOND = osvRecord({ id: 'GHSA-second', name: 'left-pad', fixed: '3.0.0' });
const revised = (record, fields) => ({ ...record, modified: new Date().toISOString(), ...fields });
const many = (count) => Array.from({ length: count }, (_, i) => osvRecord({ id: `MAL-1-${i}`, name: `bad-${i}` }));
const filesOf = (records) => Object.fromEntries(records.map((each) => [`${each.id}.json`, JSON.stringify(each)]));

/** Its last entry fails its checksum, so the damage shows only after several batches have been written. */
async function damagedZip(records) {
  const zip = await zipOf(filesOf([...records, osvRecord({ id: 'LAST', name: 'intact' })]), { compress: false });
  zip.write('broken', zip.lastIndexOf('intact'));
  return zip;
}

async function audit(service, name = 'left-pad') {
  const lockfile = { lockfileVersion: 3, packages: { '': {}, [`node_modules/${name}`]: { version: '1.0.0' } } };
  const { body } = await service.admin.post('/api/audit', {
    filename: 'package-lock.json',
    content: JSON.stringify(lockfile),
  });
  return {
    ...body,
    ids: body.reports[0].enrichedVulnerabilities.map(({ id }) => id),
    codes: body.warnings.map(({ code }) => code),
  };
}
const findings = async (service, name = undefined) => (await audit(service, name)).ids;
const statusOf = async (service) => (await service.anonymous.get('/api/health')).body.advisories;
const warningsOf = async (service) =>
  (await service.anonymous.get('/api/health')).body.warnings.map(({ code }) => code);
const npmFeed = async (service) => (await statusOf(service)).feeds.find(({ name }) => name === 'osv-npm');

// Each test goes on from where the last one left the service.
describe('a service that follows a feed', () => {
  let osv, service;

  beforeAll(async () => {
    osv = await startOsvFake([FIRST]);
    osv.files.set('npm/all.zip', await damagedZip([SECOND, ...many(600)]));
    service = await TestService.start({
      OSV_URL: osv.url.replace('//', '//user:hunter2@'),
      ADVISORY_SYNC_SECONDS: '1',
    });
  });
  afterAll(() => Promise.all([service.dispose(), osv.close()]));

  it('stays on the starter set when the first import breaks half-way', async () => {
    await eventually(async () =>
      expect(await npmFeed(service)).toMatchObject({ syncedAt: null, error: expect.stringContaining('damaged') }),
    );
    expect(await audit(service)).toMatchObject({
      ids: [],
      complete: false,
      codes: expect.arrayContaining(['starter-data']),
    });
    expect(await findings(service, 'minimist')).toContain('GHSA-xvch-5gv4-984h');
    expect((await statusOf(service)).source).toBe('starter');
    expect(await warningsOf(service)).toContain('starter-data');
  });

  it('replaces the starter set once a sync ends, with nothing from the broken one', async () => {
    await osv.publish([FIRST], { incremental: true });
    await eventually(async () => expect(await statusOf(service)).toMatchObject({ source: 'osv', count: 2 }));
    expect(await warningsOf(service)).toEqual([]);
    expect(await audit(service)).toMatchObject({ ids: ['GHSA-first'], complete: true });
    expect(await findings(service, 'minimist')).toEqual([]);
    expect((await npmFeed(service)).error).toBeNull();
  });

  it('picks up a new record and a withdrawal without the zip', async () => {
    await osv.publish([revised(FIRST, { withdrawn: new Date().toISOString() }), SECOND], { incremental: true });
    osv.files.delete('npm/all.zip');
    await eventually(async () => expect(await findings(service)).toEqual(['GHSA-second']));
    expect((await statusOf(service)).count).toBe(2);
  });

  it('clears the package that a corrected record no longer names', async () => {
    await osv.publish([osvRecord({ id: SECOND.id, name: 'right-pad' })], { incremental: true });
    await eventually(async () => expect(await findings(service, 'right-pad')).toEqual(['GHSA-second']));
    expect(await findings(service)).toEqual([]);
  });

  it('drops what vanished from the zip, and says how many records it could not read', async () => {
    const zip = await zipOf({ ...filesOf([FIRST, ...many(2100)]), 'GHSA-bad.json': '{' }, { compress: false });
    osv.files.delete('npm/modified_id.csv');
    osv.files.set('npm/all.zip', zip);
    await eventually(async () => expect(await npmFeed(service)).toMatchObject({ skipped: 1, error: null }));
    expect([await findings(service), await findings(service, 'right-pad')]).toEqual([['GHSA-first'], []]);
    expect(await findings(service, 'bad-999')).toEqual(['MAL-1-999']);
    expect((await statusOf(service)).count).toBe(2102);
  });

  it.each([
    ['damaged', () => damagedZip([SECOND, ...many(300)])],
    ['no usable advisory', () => zipOf({})],
    ['answered 401', () => (_, response) => response.writeHead(401).end()],
  ])('keeps the last good data and reports "%s"', async (cause, content) => {
    osv.files.set('npm/all.zip', await content());
    await eventually(async () => expect((await npmFeed(service)).error).toContain(cause));
    expect(await audit(service)).toMatchObject({ ids: ['GHSA-first'], complete: true, advisories: { count: 2102 } });
    expect(JSON.stringify([await statusOf(service), service.log])).not.toContain('hunter2');
  });

  it('serves the last good data at once after being killed during a download', async () => {
    await new Promise((resolve) =>
      osv.files.set('npm/all.zip', (_, response) => response.writeHead(200).write('PK', resolve)),
    );
    await service.kill();
    await service.restart();
    expect(await audit(service)).toMatchObject({ ids: ['GHSA-first'], advisories: { source: 'osv', count: 2102 } });
    await eventually(async () => expect((await npmFeed(service)).error).toBe('The last sync was interrupted.'));
  });

  it('shuts down cleanly during a download, and at the next start refuses an export that lost its malware', async () => {
    expect(await service.process.stop()).toBe(0);
    // As the last release stored it.
    await service.sql(`update advisory_feed set cursor = cursor - 'marks' - 'counts'`);
    const OSV_URL = await writeOsvExport(scratchFolder(), [SECOND, ...ALIASED_FLAWS]);
    await service.restart({ OSV_URL, ADVISORY_SYNC_SECONDS: '3600' });
    await eventually(async () => expect((await npmFeed(service)).error).toMatch(/0 MAL advisories.* 2100 .*--force/));
    expect(await findings(service, 'bad-999')).toEqual(['MAL-1-999']);
  });

  it('takes the smaller export from the command that the refusal names', async () => {
    const words = /`lockwarden (.*)`/.exec((await npmFeed(service)).error)[1].split(' ');
    expect((await runCli(words, { env: service.env })).status).toBe(0);
    await eventually(async () => expect(await findings(service)).toEqual(['GHSA-second']));
    expect([(await statusOf(service)).count, (await npmFeed(service)).error]).toEqual([4, null]);
  });

  it('looks up each of two flaws that alias one another by its own ids', async () => {
    for (const [id, cve] of [FIRST_FLAW, SECOND_FLAW]) {
      for (const asked of [id, cve.toLowerCase()]) {
        expect((await service.admin.get(`/api/vulnerabilities/${asked}`)).body).toMatchObject({ id, aliases: [cve] });
      }
    }
  });
});

it('marks results incomplete when the export is old', async () => {
  const OSV_URL = await writeOsvExport(scratchFolder(), [{ ...FIRST, modified: '2020-01-02T03:04:05Z' }]);
  const service = await TestService.start({ OSV_URL });
  try {
    await eventually(async () =>
      expect(await statusOf(service)).toMatchObject({ source: 'osv', newestAt: '2020-01-02T03:04:05.000Z' }),
    );
    expect(await warningsOf(service)).toEqual(['stale-data']);
    expect(await audit(service)).toMatchObject({
      ids: ['GHSA-first'],
      complete: false,
      codes: expect.arrayContaining(['stale-data']),
    });
  } finally {
    await service.dispose();
  }
});

(onServer ? it : it.skip)('downloads once for several processes, and each of them serves the result', async () => {
  const osv = await startOsvFake([FIRST]);
  const api = await TestService.start({ ROLE: 'api', OSV_URL: osv.url });
  const workers = [1, 2].map(() => new TestService(api.storage, { ...api.env, ROLE: 'all' }));
  try {
    await Promise.all(workers.map((worker) => worker.restart()));
    for (const service of [api, ...workers])
      await eventually(async () => expect(await findings(service)).toEqual(['GHSA-first']));
    expect(osv.requests.filter(({ url, headers }) => url === '/npm/all.zip' && !headers['if-none-match'])).toHaveLength(
      1,
    );
  } finally {
    await Promise.all(workers.map((worker) => worker.kill()));
    await Promise.all([api.dispose(), osv.close()]);
  }
});
