import { existsSync, mkdirSync, readdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { runCli } from '../support/cli.js';
import { osvRecord, startOsvFake, writeOsvExport, zipOf } from '../support/osv-export.js';
import { signIn } from '../support/people.js';
import { ADMIN, eventually, TestService } from '../support/service.js';
import { onServer, scratchFolder } from '../support/storage.js';

let service;
const run = (words, env = {}, options = {}) => runCli(words, { env: { ...service.env, ...env }, ...options });
const login = (password) => service.anonymous.post('/api/auth/login', { email: ADMIN.email, password });
const exportOf = (...ids) =>
  writeOsvExport(
    scratchFolder(),
    ids.map((id) => osvRecord({ id })),
  );

function expectAuditToFind(...ids) {
  const content = JSON.stringify({ dependencies: { 'left-pad': '1.0.0' } });
  return eventually(async () => {
    const { text } = await service.admin.post('/api/audit', { filename: 'package.json', content });
    expect([...new Set(text.match(/TEST-\d+/g))].sort()).toEqual(ids);
  });
}

beforeAll(async () => {
  service = await TestService.start();
});
afterAll(() => service.dispose());

test('an import reaches the running service, and a partial one needs --force', async () => {
  const first = await run(['advisories', 'import', await exportOf('TEST-1', 'TEST-2', 'TEST-3')]);
  expect(first).toMatchObject({ status: 0, stdout: expect.stringMatching(/service's database[^]*3 records/) });
  await expectAuditToFind('TEST-1', 'TEST-2', 'TEST-3');

  const zip = join(await exportOf('TEST-4'), 'npm/all.zip');
  expect(await run(['advisories', 'import', zip])).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('under half of the 3 held'),
    stderr: expect.stringContaining('no nuget export'),
  });
  await expectAuditToFind('TEST-1', 'TEST-2', 'TEST-3');
  expect((await run(['advisories', 'import', zip, '--force'])).status).toBe(0);
  await expectAuditToFind('TEST-4');
});

test('away from a service, an import goes to the cache, under the same guard', async () => {
  const [cwd, cache] = [scratchFolder(), scratchFolder()];
  const into = (path) => runCli(['advisories', 'import', path], { cwd, env: { LOCKWARDEN_CACHE_DIR: cache } });
  const older = await exportOf('TEST-1');
  expect(await into(await exportOf('TEST-2'))).toMatchObject({ status: 0, stdout: expect.stringContaining(cache) });
  expect(await into(older)).toMatchObject({ status: 2, stdout: expect.stringContaining('is older than') });
  expect(readdirSync(cwd)).toEqual([]);
});

test.each(['service', 'cache'])('an import into the %s is held against the most that it has had', async (store) => {
  const env = { LOCKWARDEN_CACHE_DIR: scratchFolder() };
  const take = async (count, ...flags) => {
    const folder = await exportOf(...Array.from({ length: count }, (_, i) => `GHSA-${i}`));
    return run(['advisories', 'import', join(folder, 'npm/all.zip'), '--into', store, ...flags], env);
  };
  expect([(await take(40)).status, (await take(32)).status]).toEqual([0, 0]);
  expect(await take(24)).toMatchObject({ status: 2, stdout: expect.stringMatching(/24 GHSA .* the 40 .*--force/) });
  expect((await run(['advisories', 'import', await exportOf('TEST-4'), '--into', store, '--force'], env)).status).toBe(
    0,
  );
});

test('a reset ends sessions, lifts the throttle and is logged', async () => {
  const session = await signIn(service);
  for (let count = 0; count < 10; count++) await login('a wrong password');
  expect((await login(ADMIN.password)).status).toBe(429);

  const { status, stdout, stderr } = await run(['admin', 'reset-password']);
  expect([status, stderr]).toEqual([0, expect.stringContaining(ADMIN.email)]);
  expect((await session.get('/api/auth/me')).status).toBe(401);
  expect((await login(ADMIN.password)).status).toBe(401);
  expect((await login(stdout.trim())).status).toBe(200);
  const { items } = (await service.admin.get('/api/activity?action=password.changed')).body;
  expect(items).toMatchObject([{ actor: { kind: 'command' }, subject: { name: ADMIN.email } }]);
});

test('a reset names what is wrong, and creates no data folder', async () => {
  const DATA_DIR = join(scratchFolder(), 'absent');
  const results = await Promise.all([
    run(['admin', 'reset-password', 'nobody@example.test']),
    run(['admin', 'reset-password', '--password-stdin'], {}, { input: 'short\n' }),
    runCli(['admin', 'reset-password'], { env: { DATA_DIR } }),
  ]);
  const causes = ['No account has the email', '8 to 1024', 'There is no database in'];
  expect(results).toMatchObject(
    causes.map((cause) => ({ status: 2, stdout: '', stderr: expect.stringContaining(cause) })),
  );
  expect(existsSync(DATA_DIR)).toBe(false);
});

test('commands work after the service was killed, and its own sync leaves a slow one alone', async () => {
  await service.kill();
  const input = '\ufeffchosen password\r\n';
  const reset = await run(['admin', 'reset-password', ADMIN.email.toUpperCase(), '--password-stdin'], {}, { input });
  expect(reset).toMatchObject({ status: 0, stdout: '' });

  // Too long for a socket's path.
  const DATA_DIR = join(scratchFolder(), 'd'.repeat(120));
  renameSync(service.env.DATA_DIR, DATA_DIR);
  await service.restart({ DATA_DIR, OSV_URL: await exportOf('TEST-5') });
  expect((await login('chosen password')).status).toBe(200);
  if (!onServer) expect(statSync(join(DATA_DIR, 'control')).mode & 0o777).toBe(0o700);
  await expectAuditToFind('TEST-5');

  const osv = await startOsvFake([osvRecord({ id: 'TEST-6' })]);
  const zip = osv.files.get('npm/all.zip');
  // The service looks for a due sync each second, and an unfinished one is due.
  osv.files.set('npm/all.zip', (_, response) => setTimeout(2500).then(() => response.end(zip)));
  const synced = await run(['advisories', 'sync'], { OSV_URL: osv.url, KEV_URL: join(DATA_DIR, 'absent.json') });
  await osv.close();
  expect(synced).toMatchObject({
    status: 2,
    stdout: expect.stringMatching(/1 record, 2 changed[^]*not updated.*KEV_URL/),
  });
  await expectAuditToFind('TEST-6');
});

test("a zip's few records of two ecosystems do not replace the other's advisories", async () => {
  const shared = osvRecord({ id: 'TEST-8' });
  shared.affected.push(...osvRecord({ id: 'TEST-8', ecosystem: 'nuget' }).affected);
  const folder = scratchFolder();
  const files = { 'TEST-7.json': JSON.stringify(osvRecord({ id: 'TEST-7' })), 'TEST-8.json': JSON.stringify(shared) };
  writeFileSync(join(folder, 'all (1).ZIP'), await zipOf(files));
  const { status, stdout, stderr } = await run(['advisories', 'import', folder, '--into', 'cache'], {
    LOCKWARDEN_CACHE_DIR: scratchFolder(),
  });
  expect([status, stderr]).toEqual([0, expect.stringContaining('no nuget export')]);
  expect(stdout).not.toMatch(/nuget/i);
});

test('what is not an export is refused by name', async () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, 'empty'));
  writeFileSync(join(folder, 'page.zip'), '<html>');
  const causes = { absent: 'There is nothing at', empty: 'holds no npm or NuGet', 'page.zip': 'is not a zip' };
  for (const [name, cause] of Object.entries(causes)) {
    expect(await run(['advisories', 'import', join(folder, name)])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(cause),
    });
  }
});

test.each(['service', 'cache'])('an import into the %s takes KEV and EPSS, in a folder or alone', async (store) => {
  const folder = await writeOsvExport(scratchFolder(), [osvRecord({ id: 'TEST-9', aliases: ['CVE-2020-0001'] })]);
  const save = (name, content) => (writeFileSync(join(folder, name), content), join(folder, name));
  save('known_exploited_vulnerabilities.json', '{"vulnerabilities":[{"cveID":"CVE-2020-0001"}]}');
  save('known_exploited_vulnerabilities_schema.json', '{}');
  save('epss_scores-current.csv.gz', gzipSync('cve,epss\nCVE-2020-0001,0.5\n'));
  const manifest = save('package.json', '{"dependencies":{"left-pad":"1.0.0"}}');
  const env = { LOCKWARDEN_CACHE_DIR: scratchFolder(), OSV_URL: '' };
  if (store === 'service') Object.assign(env, { LOCKWARDEN_URL: service.url, LOCKWARDEN_API_KEY: ADMIN.key });
  const take = (path) => run(['advisories', 'import', path, '--into', store, '--force'], env);
  const expectScore = (epss) =>
    eventually(async () => {
      const { reports } = JSON.parse((await run(['scan', manifest, '--format', 'json'], env)).stdout);
      expect(reports[0].enrichedVulnerabilities).toMatchObject([{ id: 'TEST-9', knownExploited: true, epss }]);
    });

  expect((await take(folder)).status).toBe(0);
  await expectScore(0.5);
  expect((await take(save('EPSS_scores-2026-01-02.csv', 'cve,epss\nCVE-2020-0001,0.25\n'))).status).toBe(0);
  expect(await take(folder)).toMatchObject({ status: 2, stderr: expect.stringContaining('EPSS scores. Name one') });
  expect(await take(save('kev.json', '<html>'))).toMatchObject({
    status: 2,
    stdout: expect.stringMatching(/not JSON/),
  });
  await expectScore(0.25);
});
