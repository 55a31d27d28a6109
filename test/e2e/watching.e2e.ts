import { lockfile } from '../support/core-audit.js';
import { osvRecord, startOsvFake } from '../support/osv-export.js';
import { ServiceProcess } from '../support/service-process.js';
import { eventually, TestService } from '../support/service.js';
import { onServer } from '../support/storage.js';
import { WatchedProject } from '../support/watched-project.js';

const records = new Map();
let feeds, service, worker, shop, accepting, bystander;

function publish(...changed) {
  for (const fields of changed) records.set(fields.id, osvRecord(fields));
  return feeds.publish([...records.values()]);
}
const expectFindings = (project, expected, filter = '') =>
  eventually(async () => expect(await project.findings(filter)).toMatchObject(expected));

beforeAll(async () => {
  feeds = await startOsvFake();
  feeds.files.clear();
  service = await TestService.start({
    OSV_URL: feeds.url,
    KEV_URL: `${feeds.url}/kev.json`,
    ADVISORY_SYNC_SECONDS: '1',
  });
  if (onServer) worker = await new ServiceProcess({ ...service.env, ROLE: 'all' }).ready();
  shop = await WatchedProject.create(service.admin, { alpha: '1.0.0', beta: '1.0.0' });
  accepting = await WatchedProject.create(service.admin, { alpha: '1.0.0' });
  bystander = await WatchedProject.create(service.admin, { alpha: '3.0.0' });
});
afterAll(async () => {
  await worker?.stop('SIGKILL');
  await Promise.all([service.dispose(), feeds.close()]);
});

// Each test goes on from where the last one left the service.
it('matches what was scanned on starter data once the advisories load', async () => {
  expect(await shop.summary()).toMatchObject({ total: 0, complete: false, advisories: { source: 'starter' } });
  await publish({ id: 'OSV-1', name: 'alpha', fixed: '2.0.0', aliases: ['CVE-2020-0001'] });
  for (const project of [shop, accepting]) await expectFindings(project, [{ id: 'OSV-1', severity: 'High' }]);
  expect(await bystander.findings()).toEqual([]);
});

it('calls a project incomplete for just as long as an advisory cannot judge one of its packages', async () => {
  const expectState = (state) => eventually(async () => expect(await bystander.current()).toMatchObject(state));
  await expectState({ grade: 'A', complete: true, passed: true });
  const ranges = [{ type: 'GIT', repo: 'https://git.example/alpha', events: [{ introduced: '0' }] }];
  await publish({ id: 'OSV-vague', affected: [{ package: { ecosystem: 'npm', name: 'alpha' }, ranges }] });
  await eventually(async () =>
    expect((await bystander.summary()).projects).toMatchObject({ incomplete: 1, outdated: 0 }),
  );
  await expectState({ grade: 'I', complete: false, passed: false });
  await publish({ id: 'OSV-vague', name: 'alpha', withdrawn: new Date().toISOString() });
  await expectState({ grade: 'A', complete: true, passed: true });
});

it('calls a project incomplete for just as long as an advisory could affect a peer that is not locked', async () => {
  const project = await WatchedProject.create(service.admin, { alpha: '3.0.0' });
  const content = JSON.stringify(lockfile({ plugin: { version: '1.0.0', peerDependencies: { host: '^2.0.0' } } }));
  await project.scan({ manifests: [{ path: 'package-lock.json', content }] });
  const expectComplete = (complete) =>
    eventually(async () => expect(await project.current()).toMatchObject({ complete }));
  await expectComplete(true);
  await publish({ id: 'OSV-peer', name: 'host', fixed: '2.1.0' });
  await eventually(async () =>
    expect((await project.summary()).projects).toMatchObject({ incomplete: 1, outdated: 0 }),
  );
  await expectComplete(false);
  await project.scan({ manifests: [{ path: 'package-lock.json', content }] });
  await publish({ id: 'OSV-peer', name: 'host', fixed: '2.0.0' });
  await expectComplete(true);
});

it('keeps age and triage when an advisory is replaced by its alias', async () => {
  const [{ firstSeenAt }] = await shop.findings();
  const decision = { projectId: accepting.id, state: 'accepted_risk', reason: 'Unused' };
  await service.admin.put('/api/vulnerabilities/OSV-1/triage', decision);
  await publish(
    { id: 'OSV-1', name: 'alpha', withdrawn: new Date().toISOString() },
    { id: 'GHSA-one', name: 'alpha', fixed: '2.0.0', aliases: ['CVE-2020-0001'], label: 'LOW' },
  );
  await expectFindings(shop, [{ id: 'GHSA-one', severity: 'Low', firstSeenAt }], 'state=all');
  await expectFindings(accepting, [{ id: 'GHSA-one', suppressed: true }], 'state=all');
});

it('finds new exposure across a kill', async () => {
  await publish({ id: 'GHSA-two', name: 'beta', label: 'CRITICAL' }, { id: 'GHSA-three', name: 'beta' });
  await eventually(async () => expect((await service.admin.get('/api/vulnerabilities/GHSA-two')).status).toBe(200));
  await service.kill();
  await service.restart();
  await expectFindings(shop, [{ id: 'GHSA-two' }, { id: 'GHSA-three' }, { id: 'GHSA-one' }]);
}, 90_000);

it('puts a finding first once it is known to be exploited', async () => {
  feeds.files.set('kev.json', JSON.stringify({ count: 1, vulnerabilities: [{ cveID: 'CVE-2020-0001' }] }));
  await expectFindings(shop, [{ id: 'GHSA-one', knownExploited: true }, { id: 'GHSA-two' }, { id: 'GHSA-three' }]);
});

it('closes a withdrawn advisory without counting it as a fix', async () => {
  await publish({ id: 'GHSA-one', name: 'alpha', aliases: ['CVE-2020-0001'], withdrawn: new Date().toISOString() });
  for (const project of [shop, accepting]) {
    await expectFindings(project, [{ id: 'GHSA-one', fixedAt: null }], 'state=withdrawn');
  }
  expect((await service.admin.get('/api/vulnerabilities/aging')).body.meanDaysToFix).toBeNull();
});

it('reopens it when it returns, and has raised one event per project for each unsuppressed exposure', async () => {
  await publish({ id: 'GHSA-one', name: 'alpha', fixed: '2.0.0', aliases: ['CVE-2020-0001'] });
  for (const project of [shop, accepting]) {
    await expectFindings(project, [{ reopenedAt: expect.any(String) }], 'state=unfixed&package=alpha');
  }
  const tasks = await service.sql("select payload from outbox_task where queue = 'events' order by created_at");
  const events = tasks
    .map(({ payload }) => JSON.parse(payload))
    .filter((each) => each.event === 'vulnerability.detected');
  const toldTo = ({ id }) =>
    events.filter(({ data }) => data.projectId === id).map(({ data }) => data.findings.map((finding) => finding.id));
  expect(toldTo(shop)).toEqual([['OSV-1'], ['GHSA-two', 'GHSA-three'], ['GHSA-one']]);
  expect(toldTo(accepting)).toEqual([['OSV-1']]);
  expect(toldTo(bystander)).toEqual([]);
});

it('leaves alone what a process with newer advisories has found', async () => {
  await worker?.stop();
  await service.sql(
    `with ahead as (update watched_project set generation = 1000, newest_generation = 1000 where id = $1)
     update project_finding set vulnerability = replace(vulnerability, 'GHSA-three', 'GHSA-future') where project_id = $1`,
    [shop.id],
  );
  const { changes } = await shop.install({ beta: '1.0.0' });
  // What advisories opened since the project's first scan is new to this one.
  expect(changes).toMatchObject({ new: [{ id: 'GHSA-two' }, { id: 'GHSA-future' }], fixed: [{ id: 'GHSA-one' }] });
  expect((await shop.install({ beta: '1.0.0' })).changes.new).toEqual([]);
  await publish({ id: 'GHSA-four', name: 'alpha' }, { id: 'GHSA-five', name: 'beta' });
  await expectFindings(bystander, [{ id: 'GHSA-four' }]);
  expect(await shop.findings()).toMatchObject([{ id: 'GHSA-two' }, { id: 'GHSA-future' }]);
});
