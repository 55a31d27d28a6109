import { createOrganization } from '../support/people.js';
import { startVulnerabilityService } from '../support/vulnerability-service.js';
import { lockfileOf, WatchedProject } from '../support/watched-project.js';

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

describe('a finding', () => {
  it('keeps its age through a vulnerable upgrade, closes with the fix and reopens', async () => {
    const project = await WatchedProject.create(api, { alpha: '1.0.0' });
    const [first] = await project.findings();
    expect(first).toMatchObject({ id: 'GHSA-high', package: 'alpha', fixedVersion: '2.0.0', reopenedAt: null });

    expect((await project.install({ alpha: '1.5.0' })).changes).toEqual({ new: [], fixed: [], removed: [] });
    expect(await project.findings()).toEqual([{ ...first, version: '1.5.0' }]);

    expect(ids((await project.install({ alpha: '2.0.0' })).changes.fixed)).toEqual(['GHSA-high']);
    expect(await project.findings()).toEqual([]);
    expect(await project.findings('state=fixed')).toMatchObject([{ fixedAt: expect.any(String) }]);

    expect(ids((await project.install({ alpha: '1.0.0' })).changes.new)).toEqual(['GHSA-high']);
    expect(await project.findings('state=all')).toEqual([
      { ...first, reopenedAt: expect.any(String), dueAt: expect.any(String) },
    ]);
  });

  it('stays open while its manifest is broken, as one in a readable manifest closes', async () => {
    const project = await WatchedProject.create(api);
    const scan = (web, admin) =>
      project.scan({
        manifests: [
          { path: 'web/package-lock.json', content: web },
          { path: 'admin/package-lock.json', content: admin },
        ],
      });
    await scan(lockfileOf({ alpha: '1.0.0' }), lockfileOf({ beta: '1.0.0' }));
    for (let round = 0; round < 2; round++) await scan('{ "broken', lockfileOf({ beta: '2.0.0' }));
    expect(ids(await project.findings())).toEqual(['GHSA-high']);
    expect((await get(`packages?projectId=${project.id}&name=alpha`)).items).toMatchObject([{ unseen: true }]);
    expect(await project.summary()).toMatchObject({ complete: false, projects: { incomplete: 1 } });

    await scan(lockfileOf({ other: '1.0.0' }), lockfileOf({ beta: '2.0.0' }));
    expect(await project.summary()).toMatchObject({ total: 0, complete: true });
  });

  it('closes when a project file without a lockfile takes the fix or drops the package', async () => {
    const project = await WatchedProject.create(api);
    const scan = (name, version) => {
      const reference = `<PackageReference Include="${name}" Version="${version}" />`;
      const content = `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup><ItemGroup>${reference}</ItemGroup></Project>`;
      return project.scan({ manifests: [{ path: 'App.csproj', content }] });
    };
    await scan('ACME.json', '12.0.1');
    expect((await get('packages?name=Acme.Json&version=12.0.1')).items).toMatchObject([{ vulnerabilityCount: 1 }]);
    expect(ids((await scan('Acme.Json', '13.0.1')).changes.fixed)).toEqual(['GHSA-net']);
    await scan('Acme.Json', '12.0.1');
    expect(ids((await scan('Acme.Other', '1.0.0')).changes.fixed)).toEqual(['GHSA-net']);
  });

  describe('in a manifest that is left out', () => {
    const VULNERABLE = { alpha: '1.0.0' };
    const FIXED = { alpha: '2.0.0' };
    const send = (project, folders, request = {}) =>
      project.scan({
        manifests: Object.entries(folders).map(([folder, versions]) => ({
          path: `${folder}/package-lock.json`,
          content: lockfileOf(versions),
        })),
        ...request,
      });

    it('is removed, counts as no fix, and comes back with its age', async () => {
      const project = await WatchedProject.create(api);
      await send(project, { web: VULNERABLE, admin: { beta: '1.0.0' } });
      const [{ firstSeenAt }] = await project.findings('package=alpha');
      const { changes, result } = await send(project, { admin: { beta: '2.0.0' } }, { excluded: ['web'] });
      expect(changes).toMatchObject({ new: [], fixed: [{ id: 'GHSA-crit' }], removed: [{ id: 'GHSA-high' }] });
      expect(result.warnings).toEqual(
        expect.arrayContaining([
          { code: 'excluded', message: expect.stringContaining('web') },
          { code: 'files-left-out', message: expect.stringContaining('web/package-lock.json') },
        ]),
      );
      expect(await project.findings('state=removed')).toMatchObject([{ id: 'GHSA-high', fixedAt: null }]);
      expect((await get(`vulnerabilities/aging?projectId=${project.id}`)).fixed).toMatchObject({ total: 1, high: 0 });

      await send(project, { web: VULNERABLE });
      expect(await project.findings()).toMatchObject([{ id: 'GHSA-high', firstSeenAt }]);
    });

    it('is not fixed by another manifest that held the same version', async () => {
      const project = await WatchedProject.create(api);
      await send(project, { web: VULNERABLE, admin: VULNERABLE });
      await send(project, { admin: VULNERABLE });
      expect((await send(project, { admin: FIXED })).changes).toMatchObject({
        fixed: [],
        removed: [{ id: 'GHSA-high' }],
      });
      await send(project, { web: VULNERABLE, admin: FIXED });
      expect(ids((await send(project, { web: FIXED, admin: FIXED })).changes.fixed)).toEqual(['GHSA-high']);
    });

    it('is not fixed by another manifest that is sent under its name', async () => {
      const project = await WatchedProject.create(api);
      const other = { left: '1.0.0', right: '1.0.0' };
      await send(project, { '.': VULNERABLE, web: other });
      expect((await send(project, { '.': other })).changes).toMatchObject({
        fixed: [],
        removed: [{ id: 'GHSA-high' }],
      });
    });

    it('stays as it is when the manifest moves, and is fixed there', async () => {
      const project = await WatchedProject.create(api);
      await send(project, { web: VULNERABLE });
      const before = await project.findings();
      const { changes, result } = await send(project, { 'apps/web': VULNERABLE });
      expect([changes, await project.findings()]).toEqual([{ new: [], fixed: [], removed: [] }, before]);
      expect(result.warnings.map(({ code }) => code)).not.toContain('files-left-out');
      expect(ids((await send(project, { 'apps/web': FIXED })).changes.fixed)).toEqual(['GHSA-high']);
    });

    it('is removed when only the file that declared it is left out', async () => {
      const project = await WatchedProject.create(api);
      const app = {
        path: 'App/App.csproj',
        content:
          '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup></Project>',
      };
      const props = {
        path: 'Directory.Build.props',
        content: '<Project><ItemGroup><PackageReference Include="Acme.Json" Version="12.0.1" /></ItemGroup></Project>',
      };
      await project.scan({ manifests: [app, props] });
      expect((await project.scan({ manifests: [app] })).changes).toMatchObject({
        fixed: [],
        removed: [{ id: 'GHSA-net' }],
      });
    });
  });

  it('is not changed by the scan of another branch', async () => {
    const project = await WatchedProject.create(api, { alpha: '1.0.0' });
    const { changes } = await project.install({ beta: '1.0.0' }, { ref: 'feature' });
    expect(changes).toMatchObject({ new: [{ id: 'GHSA-crit' }], fixed: [{ id: 'GHSA-high' }] });
    expect(ids(await project.findings('state=all'))).toEqual(['GHSA-high']);
  });
});

describe('the inventory', () => {
  const URGENT_FIRST = ['MAL-2024-1', 'GHSA-crit', 'GHSA-high', 'GHSA-low'];
  let project;
  beforeAll(async () => {
    project = await WatchedProject.create(api, { alpha: '1.0.0', beta: '1.0.0', gamma: '1.0.0', omega: '1.0.0' });
  });

  it.each([
    ['vulnerabilities', 'id', URGENT_FIRST],
    ['packages', 'name', ['alpha', 'beta', 'gamma', 'omega']],
  ])('pages through %s in order', async (list, field, expected) => {
    const path = `${list}?projectId=${project.id}&limit=3`;
    const first = await get(`${path}&total=true`);
    expect(first.total).toBe(expected.length);
    const second = await get(`${path}&cursor=${first.nextCursor}`);
    expect([...first.items, ...second.items].map((item) => item[field])).toEqual(expected);
    expect(second.nextCursor).toBeNull();
    expect((await api.get(`/api/${path}&cursor=WzFd`)).status).toBe(400);
  });

  it.each([
    ['severity=critical', ['MAL-2024-1', 'GHSA-crit']],
    ['package=beta', ['GHSA-crit']],
    ['q=cve-2020', ['GHSA-high']],
    ['q=%25', ['GHSA-low']],
    ["q=%3F'", []],
    ['ecosystem=nuget', []],
    ['malicious=true', ['MAL-2024-1']],
    ['malicious=false&severity=critical', ['GHSA-crit']],
  ])('filters by %s', async (filter, expected) => {
    expect(ids(await project.findings(filter))).toEqual(expected);
  });

  it('does not say that nothing is exploited while KEV has not loaded', async () => {
    expect((await api.get('/api/vulnerabilities?knownExploited=true')).status).toBe(409);
  });

  it('counts by severity, and does not call an unscanned project clean', async () => {
    expect(await project.summary()).toMatchObject({
      total: 4,
      critical: 2,
      high: 1,
      moderate: 0,
      low: 1,
      malicious: 1,
    });
    const unscanned = await WatchedProject.create(api);
    expect(await unscanned.summary()).toMatchObject({
      total: 0,
      complete: false,
      warnings: [{ code: 'unscanned-projects' }],
    });
  });

  it('exports CSV in which a formula stays text', async () => {
    const { text, headers } = await api.get(`/api/vulnerabilities?projectId=${project.id}&format=csv&limit=1`);
    expect(headers.get('content-type')).toMatch(/^text\/csv/);
    expect(
      text
        .trim()
        .split('\r\n')
        .map((line) => line.split(',')[0]),
    ).toEqual(['id', ...URGENT_FIRST]);
    expect(text).toContain(`,"'=1+1, ""100%""",`);
  });

  it.each(['GHSA-high', 'ghsa-HIGH', 'cve-2020-0001'])('describes the advisory named %s', async (id) => {
    expect(await get(`vulnerabilities/${id}?projectId=${project.id}`)).toMatchObject({
      id: 'GHSA-high',
      aliases: ['CVE-2020-0001'],
      details: 'The write-up.',
      affected: [{ projectId: project.id, package: 'alpha', version: '1.0.0', firstSeenAt: expect.any(String) }],
    });
  });

  it.each(['GHSA-none', '%00'])('knows no advisory named %s', async (id) => {
    expect((await api.get(`/api/vulnerabilities/${id}`)).status).toBe(404);
  });

  it('is hidden from another organization, whose triage changes nothing here', async () => {
    const { key } = await createOrganization(service);
    expect((await get('vulnerabilities?state=all', key)).items).toEqual([]);
    expect((await get('packages', key)).items).toEqual([]);
    expect(await get('vulnerabilities/summary', key)).toMatchObject({ total: 0, projects: { total: 0 } });
    expect(await get('vulnerabilities/trend', key)).toEqual({ days: [] });
    expect(await get('vulnerabilities/aging', key)).toMatchObject({ oldest: [], meanDaysToFix: null });
    expect(await get('vulnerabilities/GHSA-high', key)).toMatchObject({ affected: [], resolved: [] });
    expect((await triage('GHSA-high', { state: 'false_positive', projectId: project.id }, key)).status).toBe(404);
    expect((await triage('GHSA-high', { state: 'false_positive' }, key)).status).toBe(200);
    expect(ids(await project.findings())).toEqual(URGENT_FIRST);
  });

  it('shows a narrowed key its own projects alone', async () => {
    const own = await WatchedProject.create(api, { alpha: '1.0.0' });
    const request = { name: 'narrow', scopes: ['projects.read', 'projects.write'], projectIds: [own.id] };
    const key = service.withKey((await api.post('/api/api-keys', request)).body.key);
    expect((await get('vulnerabilities', key)).items).toMatchObject([{ projectId: own.id }]);
    expect((await get('packages', key)).items).toMatchObject([{ projectId: own.id }]);
    expect((await get('vulnerabilities/GHSA-high', key)).affected).toMatchObject([{ projectId: own.id }]);
    expect(await get('vulnerabilities/summary', key)).toMatchObject({ total: 1, projects: { total: 1 } });
    expect((await triage('GHSA-high', { state: 'confirmed' }, key)).status).toBe(403);
    expect((await triage('GHSA-high', { state: 'confirmed', projectId: project.id }, key)).status).toBe(404);
    expect((await triage('GHSA-high', { state: 'confirmed', projectId: own.id }, key)).status).toBe(200);
  });

  it('forgets a deleted project', async () => {
    const gone = await WatchedProject.create(api, { alpha: '1.9.9' });
    await triage('GHSA-high', { state: 'confirmed', projectId: gone.id });
    await api.delete(`/api/projects/${gone.id}`);
    expect((await get('packages?name=alpha&version=1.9.9')).items).toEqual([]);
    expect((await get('vulnerabilities/GHSA-high')).affected.map(({ projectId }) => projectId)).not.toContain(gone.id);
  });
});

it('ages findings against the deadlines, and averages the time to fix', async () => {
  const project = await WatchedProject.create(api, { alpha: '1.0.0', gamma: '1.0.0', omega: '1.0.0' });
  await service.sql(
    `update project_finding set (first_seen_at, opened_at) = (
       select at, at from (select now() - interval '24 hours' * case key when 'alpha' then 25 when 'gamma' then 100 else 4 end as at) as aged)
     where project_id = $1`,
    [project.id],
  );
  await project.install({ alpha: '1.1.0', gamma: '1.0.0' });
  const aging = await get(`vulnerabilities/aging?projectId=${project.id}`);
  expect(aging.buckets.filter(({ total }) => total > 0)).toMatchObject([
    { label: '8-30', high: 1 },
    { label: '91-180', low: 1 },
  ]);
  expect(aging).toMatchObject({
    oldest: [{ ageDays: 100 }, { ageDays: 25, overdue: true }],
    overdue: { total: 1, high: 1 },
    meanDaysToFix: 4,
  });
  expect(ids(await project.findings('overdue=true'))).toEqual(['GHSA-high']);
  expect(ids(await project.findings('minAgeDays=25&maxAgeDays=25'))).toEqual(['GHSA-high']);
  expect(ids(await project.findings('minAgeDays=26'))).toEqual(['GHSA-low']);
  expect(ids(await project.findings('maxAgeDays=24&state=all'))).toEqual(['MAL-2024-1']);
  const overridden = await get(`vulnerabilities/aging?projectId=${project.id}&highDays=30&lowDays=99`);
  expect(overridden.overdue).toMatchObject({ total: 1, low: 1 });
});

it('counts findings day by day, until they are fixed or suppressed', async () => {
  const project = await WatchedProject.create(api, { alpha: '1.0.0', gamma: '1.0.0', omega: '1.0.0' });
  await project.install({ alpha: '1.0.0', gamma: '1.0.0' });
  await triage('GHSA-high', { state: 'open', projectId: project.id });
  await triage('GHSA-low', { state: 'accepted_risk', projectId: project.id });
  await service.sql(
    `update project_finding set closed_at = closed_at - interval '48 hours',
       first_seen_at = first_seen_at - interval '24 hours' * case key when 'alpha' then 1 else 4 end
     where project_id = $1`,
    [project.id],
  );
  const trend = async (days) => (await get(`vulnerabilities/trend?projectId=${project.id}&days=${days}`)).days;
  const days = await trend(30);
  expect(days.slice(0, 5).map(({ critical, high, low }) => [critical, high, low])).toEqual([
    [1, 0, 1],
    [1, 0, 1],
    [0, 0, 1],
    [0, 1, 1],
    [0, 1, 0],
  ]);
  for (const day of days) {
    const { total } = await get(`vulnerabilities?projectId=${project.id}&openOn=${day.date}&limit=1&total=true`);
    expect([day.date, total]).toEqual([day.date, day.total]);
  }
  expect((await api.get('/api/vulnerabilities?openOn=2030-02-30')).status).toBe(400);
  const { date, ...latest } = days.at(-1);
  expect(date).toMatch(/^\d{4}-\d\d-\d\d$/);
  expect(await project.summary()).toMatchObject(latest);
  expect((await trend(2)).map(({ total }) => total)).toEqual(days.slice(-2).map(({ total }) => total));
  expect((await api.get('/api/vulnerabilities/trend?days=731')).status).toBe(400);
});
