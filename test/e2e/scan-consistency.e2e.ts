import { once } from 'node:events';
import { request as forward } from 'node:http';
import { startGitServer } from '../support/git-server.js';
import { startLoopbackServer } from '../support/loopback-server.js';
import { createProject, IN_BACKGROUND, npmLock, startProjectService, upload } from '../support/project-fixtures.js';
import { eventually } from '../support/service.js';

let service, close, git, gate, url;
let holding = false;
const held = [];

beforeAll(async () => {
  ({ service, close } = await startProjectService());
  git = await startGitServer();
  git.commit({ 'package-lock.json': npmLock('1.0.0'), '.service.yml': 'policy:\n  maxSeverity: high\n' });
  // Stands before the repository, and can keep a scan waiting in the middle of its fetch.
  gate = await startLoopbackServer((request, response) => {
    const { method, headers } = request;
    const pass = () =>
      request.pipe(
        forward(new URL(request.url, git.url), { method, headers }, (answer) =>
          answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
        ),
      );
    if (holding) held.push(pass);
    else pass();
  });
  url = `${gate.url}/repo.git`;
});
afterAll(() => Promise.all([close?.(), git?.close(), gate?.close()]));

async function heldScan(project, headers = {}) {
  holding = true;
  const answer = project.scan({}, headers).catch((error) => error);
  await once(gate.server, 'request');
  holding = false;
  return { answer, release: held.pop() };
}

it('lets concurrent scans all succeed, and opens a finding once', async () => {
  const project = await createProject(service, { manifest: upload('1.0.0') });
  const answers = await Promise.all([0, 1, 2, 3, 4, 5, 6, 7].map((n) => project.scan({}, n % 2 ? IN_BACKGROUND : {})));
  const scans = await Promise.all(answers.map(({ body }) => project.ended(body.scan.id)));
  expect(scans.map(({ scan }) => scan.status)).toEqual(Array(8).fill('completed'));
  expect([scans.flatMap(({ changes }) => changes.new).length, await project.openFindings()]).toEqual([1, 1]);
});

it('never lets an older scan overwrite a newer one', async () => {
  const project = await createProject(service, { repository: { url } });
  const older = await heldScan(project);
  git.commit({ 'package-lock.json': npmLock('2.0.0') });
  const newer = await project.scan();
  git.commit({ 'package-lock.json': npmLock('1.0.0') });
  older.release();
  expect((await older.answer).body).toMatchObject({
    scan: { status: 'completed', highCount: 1 },
    changes: { new: [] },
  });
  expect([(await project.read()).lastScan.id, await project.openFindings()]).toEqual([newer.body.scan.id, 0]);
});

it('answers 404 when the project is deleted in mid-scan', async () => {
  const project = await createProject(service, { repository: { url } });
  const [waiting, background] = [await heldScan(project), await heldScan(project, IN_BACKGROUND)];
  expect((await service.admin.delete(project.path)).status).toBe(204);
  background.release();
  waiting.release();
  expect((await waiting.answer).status).toBe(404);
});

it('leaves nothing of a waiting scan after kill -9, and finishes a background one with its events', async () => {
  const [dropped, resumed] = [
    await createProject(service, { repository: { url } }),
    await createProject(service, { repository: { url } }),
  ];
  await heldScan(dropped);
  const { scan } = (await (await heldScan(resumed, IN_BACKGROUND)).answer).body;
  expect((await resumed.scans())[0].status).toBe('running');
  await service.kill();
  await service.restart();

  expect((await resumed.ended(scan.id)).scan).toMatchObject({ status: 'completed', highCount: 1 });
  expect([await dropped.scans(), await dropped.openFindings(), await resumed.openFindings()]).toEqual([[], 0, 1]);
  const rows = await service.sql("select payload from outbox_task where queue = 'events'");
  const events = rows
    .map(({ payload }) => JSON.parse(payload))
    .filter(({ data }) => [dropped.id, resumed.id].includes(data.projectId));
  const data = {
    projectId: resumed.id,
    projectName: resumed.name,
    scanId: scan.id,
    vulnerabilities: { critical: 0, high: 1, medium: 0, low: 0 },
    dashboardUrl: expect.stringMatching(`/projects/${resumed.id}$`),
  };
  expect(events.sort((a, b) => a.event.localeCompare(b.event))).toMatchObject([
    { event: 'policy.failed', data: { ...data, violations: [{ rule: 'maxSeverity' }] } },
    { event: 'scan.completed', data, digest: { worst: [{ id: 'GHSA-npm' }], ref: 'main' } },
  ]);
}, 120_000);

it('rescans once after downtime, and prunes old scans but for the last', async () => {
  const scheduled = await createProject(service, { manifest: upload('1.0.0'), schedule: 'daily' });
  const old = await createProject(service, { manifest: upload('1.0.0') });
  const ids = [];
  for (const ref of ['main', 'main', 'a', 'b']) ids.push((await old.scan({ ref })).body.scan.id);
  await service.sql(`
    update scan set created_at = created_at - interval '400 days' where project_id = '${old.id}';
    update project set next_scan_at = next_scan_at - interval '241 hours' where id = '${scheduled.id}'`);
  await service.restart();

  await eventually(async () => expect((await old.scans()).map(({ id }) => id)).toEqual([ids[3], ids[1]]));
  await eventually(async () =>
    expect(await scheduled.scans()).toMatchObject([{ trigger: 'schedule', status: 'completed' }]),
  );
  expect(Date.parse((await scheduled.read()).nextScanAt)).toBe(Date.parse(scheduled.nextScanAt) - 3_600_000);
}, 120_000);
