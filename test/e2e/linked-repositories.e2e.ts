import { warningsOf } from '../support/core-audit.js';
import { startGitServer } from '../support/git-server.js';
import { startLoopbackServer } from '../support/loopback-server.js';
import {
  createProject,
  eventsOf,
  IN_BACKGROUND,
  npmLock,
  nugetLock,
  startProjectService,
  upload,
} from '../support/project-fixtures.js';
import { eventually } from '../support/service.js';

const TOKEN = 'a-token-for-the-repository';
const POLICY = 'policy:\n  maxSeverity: high\n';
const idsOf = (findings) => findings.map(({ id }) => id).sort();

let service, close;
const servers = [];
beforeAll(async () => ({ service, close } = await startProjectService()));
afterAll(() => Promise.all([close?.(), ...servers.map((server) => server.close())]));

async function linked(files, { branch = 'main' } = {}) {
  const git = await startGitServer({ token: TOKEN });
  servers.push(git);
  const commit = git.commit(files, { branch });
  git.git(['symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
  return { git, commit, project: await createProject(service, { repository: { url: git.url, token: TOKEN } }) };
}

describe('a linked repository', () => {
  it('closes findings and turns the policy when a fix is pushed to a monorepo', async () => {
    const { git, commit, project } = await linked({
      '.service.yml': POLICY,
      'web/package.json': '{"dependencies":{"left-pad":"*"}}',
      'web/package-lock.json': npmLock('1.0.0'),
      'web/node_modules/x/package.json': '{"dependencies":{"left-pad":"0.1.0"}}',
      'api/Api.csproj': '<Project Sdk="Microsoft.NET.Sdk" />',
      'api/packages.lock.json': Buffer.from(`\ufeff${nugetLock('1.0.0')}`, 'utf16le'),
    });
    const { status, body: first } = await project.scan();
    expect([status, first.scan]).toMatchObject([200, { status: 'completed', ref: 'main', commit, complete: true }]);
    expect(first.result.reports.map(({ sources }) => sources[0].path)).toEqual([
      'web/package-lock.json',
      'api/packages.lock.json',
    ]);
    expect([first.policy.passed, idsOf(first.changes.new)]).toEqual([false, ['GHSA-net', 'GHSA-npm']]);
    expect(await project.openFindings()).toBe(2);

    const fix = { 'web/package-lock.json': npmLock('2.0.0'), 'api/packages.lock.json': nugetLock('2.0.0') };
    git.commit(fix, { branch: 'fix' });
    const { body: branch } = await project.scan({ ref: 'refs/heads/fix' });
    expect([branch.scan.ref, branch.policy.passed, branch.changes.fixed.length]).toEqual(['fix', true, 2]);
    expect([await project.openFindings(), (await project.read()).lastScan]).toEqual([2, first.scan]);

    git.commit(fix);
    const { body: second } = await project.scan();
    expect([second.policy.passed, second.scan.grade, idsOf(second.changes.fixed)]).toEqual([
      true,
      'A',
      ['GHSA-net', 'GHSA-npm'],
    ]);
    expect(await project.openFindings()).toBe(0);
    expect(await project.scans()).toEqual([second.scan, branch.scan, first.scan]);
    expect((await service.admin.get(`${project.path}/scans/${first.scan.id}`)).body).toEqual(first);
  });

  it("follows the repository's default branch, whatever its name", async () => {
    const { project } = await linked({ 'package-lock.json': npmLock('1.0.0') }, { branch: 'trunk' });
    const { body } = await project.scan();
    expect(body).not.toHaveProperty('policy');
    expect(await project.read()).toMatchObject({ defaultRef: 'trunk', lastScan: { id: body.scan.id, ref: 'trunk' } });
  });

  it('changes no finding when files are skipped or gone, or the repository cannot be read', async () => {
    const { git, project } = await linked({
      'a/package-lock.json': npmLock('1.0.0'),
      'b/package-lock.json': npmLock('2.0.0'),
    });
    await project.scan();
    git.commit({ 'a/package-lock.json': { symlink: '../elsewhere' }, '.service.yml': { symlink: 'elsewhere' } });
    const { body } = await project.scan();
    expect([body.result.complete, body.scan.grade, body.changes.fixed]).toEqual([false, 'I', []]);
    expect(body.result.warnings).toContainEqual({
      code: 'file-skipped',
      message: expect.stringContaining('a/package-lock.json'),
    });
    expect(body.policy).toMatchObject({ passed: false, violations: [{ rule: 'invalidPolicy' }] });

    git.commit({ 'a/package-lock.json': null, 'b/package-lock.json': null });
    expect(await project.scan()).toMatchObject({
      status: 409,
      body: { error: expect.stringMatching(/no npm or .NET manifest/) },
    });
    await service.admin.patch(project.path, { repository: { url: git.url, token: 'wrong' } });
    const refused = await project.scan();
    expect([refused.status, (await project.scans())[0]]).toMatchObject([
      502,
      { status: 'failed', error: refused.body.error },
    ]);
    const queued = await project.scan({}, IN_BACKGROUND);
    expect((await project.ended(queued.body.scan.id)).scan).toMatchObject({
      status: 'failed',
      error: refused.body.error,
    });
    expect((await service.admin.get(`${queued.headers.get('location')}?format=sarif`)).status).toBe(409);
    expect([await project.openFindings(), (await project.read()).lastScan.id]).toEqual([1, body.scan.id]);
  });

  it('learns the default branch from a scan of any ref, and reads HEAD as that branch', async () => {
    const { git, project } = await linked({ 'package-lock.json': npmLock('1.0.0') }, { branch: 'master' });
    git.commit({ 'package-lock.json': npmLock('2.0.0') }, { branch: 'main' });
    await project.scan({ ref: 'main' });
    expect(await project.read()).toMatchObject({ defaultRef: 'master', lastScan: null });
    await project.scan({ ref: 'refs/heads/master' });
    await project.scan({ ref: 'main' });
    expect(await project.openFindings()).toBe(1);
    const { scan } = (await project.scan({ ref: 'HEAD' })).body;
    expect((await project.read()).lastScan).toMatchObject({ id: scan.id, ref: 'master' });
  });

  it('does not pass a commit that it did not read', async () => {
    const { git, commit, project } = await linked({ 'package-lock.json': npmLock('1.0.0'), '.service.yml': POLICY });
    const tip = git.commit({ 'package-lock.json': npmLock('2.0.0') });
    const { body } = await project.scan({ commit });
    expect(body).toMatchObject({ scan: { commit: tip, complete: false, grade: 'I' }, policy: { passed: false } });
    expect(warningsOf(body.result)).toContain('other-commit');
    expect((await project.scan({ commit: tip })).body.policy.passed).toBe(true);
  });

  it('shows a failure of the default ref, and counts as incomplete, until a scan succeeds', async () => {
    const { git, project } = await linked({ 'package-lock.json': npmLock('2.0.0') });
    const state = async () => [
      (await project.read()).lastFailure,
      (await service.admin.get(`/api/vulnerabilities/summary?projectId=${project.id}`)).body.complete,
    ];
    await project.scan();
    await project.scan({ ref: 'missing' });
    await project.scan({ ...upload('1.0.0'), content: '{' });
    expect(await state()).toEqual([null, true]);
    await service.admin.patch(project.path, { repository: { url: git.url, token: 'expired' } });
    const { scan } = await project.ended((await project.scan({}, IN_BACKGROUND)).body.scan.id);
    expect(await state()).toMatchObject([{ scanId: scan.id, error: scan.error }, false]);
    await service.admin.patch(project.path, { repository: { url: git.url, token: TOKEN } });
    await project.scan();
    expect(await state()).toEqual([null, true]);
  });

  it('fetches four at a time, and applies nothing from a repository that was replaced meanwhile', async () => {
    const git = await startGitServer();
    git.commit({ 'package-lock.json': npmLock('1.0.0') });
    let open;
    const opened = new Promise((resolve) => (open = resolve));
    const gate = await startLoopbackServer(({ url }, response) => {
      void opened.then(() => response.writeHead(302, { location: new URL(url, git.url).href }).end());
    });
    servers.push(git, gate);
    const project = await createProject(service, { repository: { url: `${gate.url}/repo.git` } });
    const scans = Array.from({ length: 5 }, () => project.scan());
    await eventually(() => expect(gate.requests.length).toBeGreaterThanOrEqual(4));
    await service.admin.patch(project.path, { repository: { url: `${git.url}/` } });
    const atOnce = gate.requests.length;
    open();
    const answers = await Promise.all(scans);
    expect([atOnce, ...answers.map(({ status }) => status)]).toEqual([4, 200, 200, 200, 200, 200]);
    expect([await project.openFindings(), (await project.read()).lastScan]).toEqual([0, null]);
  });

  it('alone decides the findings, and lends its policy to sent files', async () => {
    const { project } = await linked({ 'package-lock.json': npmLock('1.0.0'), '.service.yml': POLICY });
    const { scan } = (await project.scan()).body;
    const before = await project.read();
    const ci = await service.withScopes('projects.scan');
    const send = async (request) => (await ci.post(`${project.path}/scan`, request)).body;
    for (const request of [
      { filename: 'package.json', content: '{"dependencies":{}}' },
      { files: [{ path: '.service.yml', content: 'policy:\n  maxSeverity: none\n' }] },
      { skipped: [{ path: 'web', reason: 'it could not be read' }] },
    ]) {
      const { applied, result } = await send(request);
      expect([applied, warningsOf(result)]).toEqual([false, expect.arrayContaining(['repository-decides'])]);
    }
    expect((await send(upload('1.0.0'))).policy).toMatchObject({
      passed: false,
      violations: [{ rule: 'maxSeverity' }],
    });
    expect([await project.read(), await project.openFindings()]).toEqual([before, 1]);
    expect(before).toMatchObject({ lastScan: { id: scan.id }, current: { grade: 'B', passed: false } });
  });

  it('keeps the gate for the manifests outside the folder of its only policy', async () => {
    const policy = 'policy:\n  maxSeverity: none\n  ignore: [{ id: GHSA-npm, reason: A fixture }]\n';
    const fixtures = { 'fixtures/.service.yml': policy, 'fixtures/package-lock.json': npmLock('0.1.0') };
    const { git, project } = await linked({ ...fixtures, 'package-lock.json': npmLock('1.0.0') });
    const verdicts = async () => [(await project.scan()).body.policy.passed, (await project.read()).current.passed];
    expect(await verdicts()).toEqual([false, false]);
    expect((await project.scan(upload('1.0.0'))).body.policy.passed).toBe(false);
    git.commit({ 'package-lock.json': npmLock('2.0.0') });
    expect(await verdicts()).toEqual([true, true]);
  });

  it('is incomplete once another repository is linked, whose scan fixes nothing', async () => {
    const { project } = await linked({ 'package-lock.json': npmLock('1.0.0') });
    const { git } = await linked({ 'package-lock.json': npmLock('2.0.0') });
    await project.scan();
    const { body } = await service.admin.patch(project.path, { repository: { url: git.url, token: TOKEN } });
    expect(body.current.complete).toBe(false);
    expect((await project.scan()).body.changes).toMatchObject({ fixed: [], removed: [{ id: 'GHSA-npm' }] });
  });

  it('counts a deleted manifest as removed, and holds nothing against a later fix', async () => {
    const { git, project } = await linked({
      'a/package-lock.json': npmLock('1.0.0'),
      'b/package-lock.json': npmLock('1.0.0'),
      'c/packages.lock.json': nugetLock('1.0.0'),
    });
    await project.scan();
    git.commit({ 'b/package-lock.json': null, 'c/packages.lock.json': null });
    expect((await project.scan()).body.changes).toMatchObject({ fixed: [], removed: [{ id: 'GHSA-net' }] });
    git.commit({ 'a/package-lock.json': npmLock('2.0.0') });
    expect((await project.scan()).body.changes).toMatchObject({ fixed: [{ id: 'GHSA-npm' }], removed: [] });
  });

  it('names the ref in its events, and tells of a scan that fails', async () => {
    const { git, project } = await linked({ 'package-lock.json': npmLock('2.0.0') });
    git.commit({ 'package-lock.json': npmLock('1.0.0') }, { branch: 'old' });
    await project.scan();
    await project.scan({ ref: 'old' });
    await service.admin.patch(project.path, { repository: { url: git.url, token: 'expired' } });
    const { error } = (await project.scan()).body;
    expect(await eventsOf(service, project)).toMatchObject([
      { event: 'scan.completed', data: { ref: 'main', defaultRef: true, complete: true } },
      { event: 'scan.completed', data: { ref: 'old', defaultRef: false, complete: true } },
      {
        event: 'scan.failed',
        data: { ref: 'main', defaultRef: true, complete: false, error, projectName: project.name },
      },
    ]);
    expect((await project.read()).current).toMatchObject({ grade: 'I', complete: false, passed: false });
  });

  it('does not send the token to another repository on the same host', async () => {
    const { git, project } = await linked({ 'package-lock.json': npmLock('1.0.0') });
    const { body } = await service.admin.patch(project.path, {
      repository: { url: new URL('/other.git', git.url).href },
    });
    await project.scan();
    expect([body.repository.hasToken, git.requests.map(({ headers }) => headers.authorization)]).toEqual([
      false,
      [undefined],
    ]);
  });

  it('never shows the token, and drops it when the host changes', async () => {
    const { git, project } = await linked({ 'package-lock.json': npmLock('1.0.0') });
    const relink = async (url) => (await service.admin.patch(project.path, { repository: { url } })).body.repository;
    expect(await relink(`${git.url}/`)).toEqual({ url: `${git.url}/`, branch: null, hasToken: true });
    const other = await startGitServer({ token: TOKEN });
    servers.push(other);
    expect((await relink(other.url)).hasToken).toBe(false);
    expect((await project.scan()).status).toBe(502);
    expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
    expect(JSON.stringify([project, service.log, (await service.admin.get('/api/activity')).body])).not.toContain(
      TOKEN,
    );
  });
});
