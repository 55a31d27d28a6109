import { existsSync, readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { auditWorkersOf } from '../support/audit-workers.js';
import { startFakeNpmRegistry } from '../support/fake-npm-registry.js';
import { eventually, TestService } from '../support/service.js';

const packageJson = (dependencies) => ({ filename: 'package.json', content: JSON.stringify({ dependencies }) });
const LODASH = packageJson({ lodash: '4.17.15' });
const isRunning = (id) => existsSync(`/proc/${id}`) && !/\) Z /.test(readFileSync(`/proc/${id}/stat`, 'utf8'));
const onLinux = process.platform === 'linux' ? describe : describe.skip;

let service, registry, expected;
beforeAll(async () => {
  registry = await startFakeNpmRegistry(() => ({ versions: { '1.0.0': { license: 'MIT' }, '4.17.15': {} } }));
  service = await TestService.start({
    NPM_REGISTRY_URL: registry.url,
    REGISTRY_DEADLINE_MS: '60000',
    AUDIT_WORKERS: '2',
    AUDIT_MEMORY_MB: '96',
  });
  expected = (await service.admin.post('/api/audit', LODASH)).body;
});
afterAll(() => Promise.all([service.dispose(), registry.close()]));

async function expectAuditsToWork() {
  expect(expected.vulnerabilityCount).toBeGreaterThan(0);
  expect((await service.admin.post('/api/audit', LODASH)).body).toEqual(expected);
}

/** Leaves one worker, which takes the next job and does not work on it. */
async function freezeWorker() {
  for (const id of auditWorkersOf(service.process)) process.kill(id, 'SIGKILL');
  await eventually(async () => {
    await expectAuditsToWork();
    const [, ...others] = auditWorkersOf(service.process);
    for (const id of others) process.kill(id, 'SIGKILL');
    expect(others).toEqual([]);
  });
  const [id] = auditWorkersOf(service.process);
  process.kill(id, 'SIGSTOP');
  return id;
}

test('more audits than workers can wait for a slow registry, while others are answered', async () => {
  const held = [];
  registry.intercept = (_request, _response, answer) => held.push(answer);
  const names = ['slow-a', 'slow-b', 'slow-c', 'slow-d', 'slow-e'];
  const audits = names.map((name) => service.admin.post('/api/audit', packageJson({ [name]: '1.0.0' })));
  await eventually(() => expect(held).toHaveLength(names.length));
  await expectAuditsToWork();

  registry.intercept = undefined;
  for (const answer of held) answer();
  const reports = (await Promise.all(audits)).map(({ body }) => body.reports);
  expect(reports).toMatchObject(names.map((id) => [{ id, license: 'MIT' }]));
  expect(registry.paths().filter((path) => path.includes('slow'))).toHaveLength(names.length);
});

test('an audit past the memory limit is refused with the cause, and the next one works', async () => {
  const content = `{"lockfileVersion":3,"packages":{},"padding":[${'[[]],'.repeat(5_000_000)}0]}`;
  const { status, body } = await service.admin.post('/api/audit', { filename: 'package-lock.json', content });
  expect([status, body.error]).toEqual([413, expect.stringMatching(/out of memory.* 96 MB.*AUDIT_MEMORY_MB/)]);
  await expectAuditsToWork();
});

onLinux('a worker process', () => {
  test('that is killed is replaced, and its audit is run again', async () => {
    const id = await freezeWorker();
    const audit = service.admin.post('/api/audit', LODASH);
    expect(await Promise.race([audit, setTimeout(500)])).toBeUndefined();
    process.kill(id, 'SIGKILL');
    expect((await audit).body).toEqual(expected);
    expect(service.process.stderr).toContain('An audit worker died');
  });

  test('that is killed loses no queued scan', async () => {
    const project = (await service.admin.post('/api/projects', { name: 'held', manifest: LODASH })).body;
    const id = await freezeWorker();
    const { headers } = await service.admin.post(`/api/projects/${project.id}/scan`, {}, { prefer: 'respond-async' });
    const scan = async () => (await service.admin.get(headers.get('location'))).body.scan;
    const status = async () => (await scan()).status;
    await eventually(async () => expect(await status()).toBe('running'));
    await setTimeout(300);
    process.kill(id, 'SIGKILL');
    await eventually(async () => expect(await status()).toMatch(/completed|failed/));
    expect(await scan()).toMatchObject({ status: 'completed', error: null });
  });

  test('is always left for callers with a key', async () => {
    const id = await freezeWorker();
    let answered = 0;
    const scans = Array.from({ length: 4 }, () =>
      service.anonymous.post('/api/scan', LODASH).finally(() => answered++),
    );
    await setTimeout(500);
    await expectAuditsToWork();
    expect(answered).toBe(0);
    process.kill(id, 'SIGCONT');
    expect((await Promise.all(scans)).map(({ status }) => status)).toEqual([200, 200, 200, 200]);
  });

  test('that is stuck makes scans of a large upload wait, and those that are shed are not recorded', async () => {
    const manifest = { ...LODASH, content: LODASH.content + ' '.repeat(24 * 1024 * 1024) };
    const path = `/api/projects/${(await service.admin.post('/api/projects', { name: 'full', manifest })).body.id}`;
    const id = await freezeWorker();
    const scans = Array.from({ length: 67 }, () => service.admin.post(`${path}/scan`));
    for (const scan of scans) scan.catch(() => undefined);
    expect((await Promise.race(scans)).body.error).toMatch('too many scans of large uploads');
    expect((await service.admin.get(`${path}/scans`)).body.items).toEqual([]);
    process.kill(id, 'SIGCONT');
  });

  test('ends when the service is killed', async () => {
    const ids = auditWorkersOf(service.process);
    expect(ids).not.toEqual([]);
    await service.kill();
    await eventually(() => expect(ids.filter(isRunning)).toEqual([]));
  });

  test('that passes the deadline is replaced, and its audit is refused with the cause', async () => {
    await service.restart({ AUDIT_TIMEOUT_MS: '3000', REGISTRY_DEADLINE_MS: '1000' });
    const id = await freezeWorker();
    const { status, body } = await service.admin.post('/api/audit', LODASH);
    expect([status, body.error]).toEqual([413, expect.stringMatching(/limit of 3 s.*AUDIT_TIMEOUT_MS/)]);
    await eventually(() => expect(isRunning(id)).toBe(false));
    await eventually(expectAuditsToWork);
  });
});
