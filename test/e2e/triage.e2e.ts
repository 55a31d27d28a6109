import { createOrganization } from '../support/people.js';
import { eventually } from '../support/service.js';
import { startVulnerabilityService } from '../support/vulnerability-service.js';
import { WatchedProject } from '../support/watched-project.js';

let service, close, api;

const get = async (path, client = api) => (await client.get(`/api/${path}`)).body;
const ids = (findings) => findings.map(({ id }) => id);
const triage = (id, body, client = api) =>
  client.put(`/api/vulnerabilities/${id}/triage`, { reason: 'Unused', ...body });

beforeAll(async () => {
  ({ service, close } = await startVulnerabilityService());
  api = service.admin;
});
afterAll(() => close?.());

describe('triage', () => {
  it('needs a reason', async () => {
    expect((await triage('GHSA-high', { state: 'accepted_risk', reason: ' ' })).status).toBe(400);
  });

  it('is given by alias, survives a fix and a relapse, and is logged', async () => {
    const project = await WatchedProject.create(api, { alpha: '1.0.0' });
    await triage('CVE-2020-0001', { state: 'false_positive', projectId: project.id });
    await project.install({ alpha: '2.0.0' });
    await project.install({ alpha: '1.1.0' });
    expect(await project.summary()).toMatchObject({ total: 0, suppressed: 1 });
    expect(await project.findings('state=suppressed')).toMatchObject([{ triage: { reason: 'Unused' } }]);
    expect((await get('activity')).items).toContainEqual(
      expect.objectContaining({
        action: 'vulnerability.triaged',
        details: expect.objectContaining({ projectId: project.id }),
      }),
    );
  });

  it('can be narrowed to a package, and taken back', async () => {
    const project = await WatchedProject.create(api);
    const files = [{ path: '.service.yml', content: 'policy:\n  maxSeverity: high\n' }];
    const scan = () => project.install({ twin: '1.0.0', 'twin.template': '1.0.0' }, { files });
    const takeBack = async (scope) =>
      (await api.delete(`/api/vulnerabilities/GHSA-twin/triage?projectId=${project.id}${scope}`)).status;
    const packagesOpen = async () => (await project.findings()).map((finding) => finding.package).sort();
    await scan();

    for (const wrong of [{ package: 'twin@1.0.0' }, { package: 'twin', ecosystem: 'nuget' }]) {
      const { status, body } = await triage('GHSA-twin', { state: 'false_positive', ...wrong });
      expect([status, body.error]).toEqual([400, expect.stringContaining('twin.template (npm)')]);
    }
    const narrow = { state: 'false_positive', projectId: project.id, package: 'twin.template', ecosystem: 'npm' };
    expect((await triage('GHSA-twin', narrow)).body).toMatchObject(narrow);
    expect(await packagesOpen()).toEqual(['twin']);
    const { policy, suppressed } = await scan();
    expect([policy, suppressed]).toMatchObject([
      { passed: false, violations: [{ package: 'twin' }] },
      [{ package: 'twin.template' }],
    ]);
    const { vulnerabilities } = await get(`projects/${project.id}/sbom`);
    expect(vulnerabilities.map(({ affects, analysis }) => [affects[0].ref, analysis?.state])).toEqual([
      ['pkg:npm/twin@1.0.0', undefined],
      ['pkg:npm/twin.template@1.0.0', 'false_positive'],
    ]);

    await triage('GHSA-twin', { state: 'confirmed', projectId: project.id });
    expect(await packagesOpen()).toEqual(['twin']);
    expect([await takeBack('&package=twin'), await takeBack('&package=twin.template')]).toEqual([404, 204]);
    expect(await project.findings()).toMatchObject([
      { triage: { state: 'confirmed' } },
      { triage: { state: 'confirmed' } },
    ]);
    expect([await takeBack(''), await takeBack('')]).toEqual([204, 404]);
    expect(await project.findings()).toMatchObject([{ triage: null }, { triage: null }]);
    expect((await get('activity')).items[0]).toMatchObject({ action: 'vulnerability.untriaged' });
  });

  it('takes a reason of several lines, and leaves the past days of the trend when it is edited', async () => {
    const project = await WatchedProject.create(api, { gamma: '1.0.0' });
    const decision = { state: 'accepted_risk', projectId: project.id };
    await triage('GHSA-low', decision);
    await service.sql(
      `with decided as (update triage_decision set created_at = created_at - interval '48 hours' where project_id = $1)
       update project_finding set first_seen_at = first_seen_at - interval '96 hours' where project_id = $1`,
      [project.id],
    );
    const trend = async () =>
      (await get(`vulnerabilities/trend?projectId=${project.id}`)).days.map(({ total }) => total);
    expect(await trend()).toEqual([1, 1, 0, 0, 0]);
    const reason = 'Unused.\n\tChecked again.';
    await triage('GHSA-low', { ...decision, reason });
    expect([await trend(), await project.findings('state=suppressed')]).toMatchObject([
      [1, 1, 0, 0, 0],
      [{ triage: { reason } }],
    ]);
    await api.delete(`/api/vulnerabilities/GHSA-low/triage?projectId=${project.id}`);
    expect(await trend()).toEqual([1, 1, 0, 0, 1]);
  });

  it("shows in a project's current state until it expires, while the last scan stays history", async () => {
    const project = await WatchedProject.create(api, { alpha: '1.0.0' });
    await triage('GHSA-high', {
      state: 'accepted_risk',
      projectId: project.id,
      expiresAt: new Date(Date.now() + 2500),
    });
    expect(await get(`projects/${project.id}`)).toMatchObject({
      current: { grade: 'A', score: 100, passed: true, vulnerabilities: { high: 0 }, suppressed: 1 },
      lastScan: { grade: 'B', highCount: 1 },
    });
    await eventually(async () =>
      expect(await project.current()).toMatchObject({
        grade: 'B',
        passed: false,
        vulnerabilities: { high: 1 },
        suppressed: 0,
      }),
    );
  });

  it("for the organization covers later projects, and yields to a project's own until that expires", async () => {
    await triage('GHSA-crit', { state: 'accepted_risk' });
    const project = await WatchedProject.create(api, { beta: '1.0.0' });
    expect(await project.findings()).toEqual([]);
    await triage('GHSA-crit', { state: 'confirmed', projectId: project.id, expiresAt: new Date(Date.now() + 2500) });
    expect(await project.findings()).toMatchObject([{ triage: { state: 'confirmed' } }]);
    await eventually(async () => expect(await project.findings()).toEqual([]));
    expect(await project.findings('state=suppressed')).toMatchObject([
      { triage: { state: 'accepted_risk' }, expiredTriage: { state: 'confirmed', projectId: project.id } },
    ]);
    await triage('GHSA-crit', { state: 'open' });
    expect(ids(await project.findings())).toEqual(['GHSA-crit']);
  });

  it('changes the given terms of a decision, and keeps the others', async () => {
    const { key } = await createOrganization(service);
    const project = await WatchedProject.create(key, { alpha: '1.0.0' });
    const scope = { projectId: project.id, package: 'alpha' };
    const change = (body) => key.patch('/api/vulnerabilities/CVE-2020-0001/triage', { ...scope, ...body });
    const expiresAt = '2999-03-31T23:59:59.000Z';
    expect((await change({ reason: 'Nothing is decided yet' })).status).toBe(404);
    await triage('GHSA-high', { ...scope, state: 'accepted_risk' }, key);

    await Promise.all([change({ reason: 'Still unused' }), change({ expiresAt })]);
    expect(await project.findings('state=suppressed')).toMatchObject([
      { triage: { state: 'accepted_risk', reason: 'Still unused', expiresAt } },
    ]);
    expect((await change({ expiresAt: null })).body).toMatchObject({ reason: 'Still unused', expiresAt: null });

    await change({ expiresAt });
    expect((await change({ state: 'open' })).status).toBe(400);
    expect((await change({ state: 'open', reason: 'Used' })).body).toMatchObject({ reason: 'Used', expiresAt: null });
    expect(await project.findings('state=suppressed')).toEqual([]);

    await service.sql(`update triage_decision set expires_at = '2020-01-01' where project_id = $1`, [project.id]);
    expect((await change({ state: 'accepted_risk', reason: 'Too late' })).status).toBe(404);
  });

  it('replaces the decisions that would go before it for the named finding, and no others', async () => {
    const { key } = await createOrganization(service);
    const mine = await WatchedProject.create(key, { alpha: '1.0.0', beta: '1.0.0' });
    const other = await WatchedProject.create(key, { alpha: '1.0.0' });
    for (const scope of [{ projectId: mine.id }, { projectId: mine.id, package: 'alpha' }, { projectId: other.id }]) {
      await triage('GHSA-high', { state: 'false_positive', ...scope }, key);
    }
    const [{ findingId }] = await mine.findings('state=suppressed');
    const [unrelated] = await mine.findings();
    expect((await triage('GHSA-high', { state: 'confirmed', findingId: unrelated.findingId }, key)).status).toBe(404);
    expect((await triage('GHSA-high', { state: 'confirmed', findingId, projectId: other.id }, key)).status).toBe(404);

    expect((await triage('GHSA-high', { state: 'confirmed', findingId }, key)).status).toBe(200);
    expect(await mine.findings('package=alpha')).toMatchObject([
      { triage: { state: 'confirmed', projectId: null }, expiredTriage: null },
    ]);
    expect(await other.findings('state=suppressed')).toMatchObject([{ triage: { projectId: other.id } }]);
  });
});
