// The export is large enough to be read by threads.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { childrenOf } from '../support/audit-workers.js';
import { runCli } from '../support/cli.js';
import { startLoopbackServer } from '../support/loopback-server.js';
import { osvRecord, startOsvFake, writeOsvExport } from '../support/osv-export.js';
import { ADMIN, eventually, TestService } from '../support/service.js';
import { scratchFolder } from '../support/storage.js';
import { ZipWriter } from '../support/zip-writer.js';

const COUNT = 6000;
const NAMED = [0, 499, 500, 4321, COUNT - 1];
let service, osv, project;

async function scan(env) {
  const { stdout, stderr } = await runCli(['scan', project, '--format', 'json'], { env });
  const { reports, advisories, warnings } = JSON.parse(stdout);
  const found = reports.flatMap((report) => report.enrichedVulnerabilities);
  return { found, ids: found.map(({ id }) => id).sort(), advisories, warnings, stderr };
}

const download = (cache, url = service.url) =>
  runCli(['advisories', 'download'], {
    env: { LOCKWARDEN_CACHE_DIR: cache, OSV_URL: osv, LOCKWARDEN_URL: url, LOCKWARDEN_API_KEY: ADMIN.key },
  });

beforeAll(async () => {
  osv = await writeOsvExport(scratchFolder(), []);
  const zip = new ZipWriter(join(osv, 'npm/all.zip'));
  for (let index = 0; index < COUNT; index++) {
    const fields = { id: `MAL-2025-${index}`, name: `package-${index}`, details: `Write-up ${index}` };
    zip.add(`${fields.id}.json`, JSON.stringify(osvRecord({ ...fields, aliases: [`CVE-2025-${10_000 + index}`] })));
  }
  zip.add('BROKEN-1.json', '{');
  zip.end();
  writeFileSync(join(osv, 'kev.json'), '{"vulnerabilities":[{"cveID":"CVE-2025-14321"}]}');

  project = scratchFolder();
  const packages = Object.fromEntries(NAMED.map((index) => [`node_modules/package-${index}`, { version: '1.0.0' }]));
  writeFileSync(join(project, 'package-lock.json'), JSON.stringify({ lockfileVersion: 3, packages }));
  service = await TestService.start({ OSV_URL: osv, KEV_URL: join(osv, 'kev.json') });
  await eventually(async () => {
    const { feeds } = (await service.anonymous.get('/api/health')).body.advisories;
    expect(feeds.map(({ syncedAt }) => typeof syncedAt)).toEqual(['string', 'string', 'string']);
  });
});
afterAll(() => service.dispose());

it('gives the same findings in the service, in a synced cache and in a downloaded one', async () => {
  const cache = scratchFolder();
  expect(await download(cache)).toMatchObject({ status: 0, stdout: expect.stringContaining('6,000 records') });
  const served = await scan({ LOCKWARDEN_URL: service.url, LOCKWARDEN_API_KEY: ADMIN.key });
  const synced = await scan({ LOCKWARDEN_CACHE_DIR: scratchFolder(), OSV_URL: osv, KEV_URL: join(osv, 'kev.json') });
  const downloaded = await scan({ LOCKWARDEN_CACHE_DIR: cache, OSV_URL: osv });

  expect(served.ids).toEqual(NAMED.map((index) => `MAL-2025-${index}`).sort());
  expect(served.found.filter(({ knownExploited }) => knownExploited)).toMatchObject([{ id: 'MAL-2025-4321' }]);
  expect([synced.found, downloaded.found]).toEqual([served.found, served.found]);
  expect(synced.advisories).toMatchObject({ count: COUNT + 1, feeds: [{ skipped: 1 }, {}, {}] });
  // The download has the service's age, and is not synced again at once.
  expect(downloaded.advisories).toEqual(served.advisories);
});

it('finds a write-up by an alias', async () => {
  const { body } = await service.admin.get('/api/vulnerabilities/CVE-2025-14321');
  expect(JSON.stringify(body)).toContain('"Write-up 4321"');
});

it('refuses a zip in which a thread finds damage', async () => {
  const damaged = await writeOsvExport(scratchFolder(), []);
  const bytes = readFileSync(join(osv, 'npm/all.zip'));
  bytes.fill(0, 300_000, 300_200);
  writeFileSync(join(damaged, 'npm/all.zip'), bytes);
  const { stderr, warnings } = await scan({ LOCKWARDEN_CACHE_DIR: scratchFolder(), OSV_URL: damaged });
  expect(stderr).toContain('npm/all.zip is damaged or incomplete');
  expect(warnings).toMatchObject([{ code: 'starter-data' }]);
});

it.each([
  ['a web page', () => '<html>', 'is not Lockwarden'],
  ['a later format', () => gzipSync('{"format":2}\n'), 'another format'],
  ['a part of the records', () => gzipSync('{"format":1,"name":"npm","count":2}\nA\t1\t[]\ta\n.\n'), 'incomplete'],
  ['cut off between two feeds', () => gzipSync('{"format":1,"name":"npm","count":1}\nA\t1\t[]\ta\n'), 'incomplete'],
])('keeps the cache when the download is %s', async (_, body, cause) => {
  const cache = join(scratchFolder(), 'cache');
  mkdirSync(cache);
  writeFileSync(join(cache, 'npm.table'), 'before');
  const server = await startLoopbackServer((_request, response) => response.end(body()));
  const result = await download(cache, server.url);
  await server.close();
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
  expect(readFileSync(join(cache, 'npm.table'), 'utf8')).toBe('before');
});

it('keeps its advisories when the feed process is killed, and has none once it is idle', async () => {
  const stalled = await startOsvFake();
  stalled.files.set('npm/all.zip', () => undefined);
  await service.restart({ OSV_URL: stalled.url });
  await eventually(() => expect(stalled.requests.map(({ url }) => url)).toContain('/npm/all.zip'));
  const feedProcesses = () => childrenOf(service.process, 'feed-worker');
  process.kill(feedProcesses()[0], 'SIGKILL');
  await eventually(async () => {
    const { count, feeds } = (await service.anonymous.get('/api/health')).body.advisories;
    expect([count, feeds[0].error]).toEqual([COUNT + 1, expect.stringContaining('ended unexpectedly (SIGKILL)')]);
  });
  await stalled.close();
  await service.restart({ OSV_URL: '', KEV_URL: '' });
  await eventually(() => expect(feedProcesses()).toEqual([]));
});
