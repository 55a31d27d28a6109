import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCli } from '../support/cli.js';
import { warningsOf } from '../support/core-audit.js';
import { cycloneDxFaults } from '../support/cyclonedx-schema.js';
import { createOrganization } from '../support/people.js';
import {
  createProject,
  eventsOf,
  IN_BACKGROUND,
  npmLock,
  nugetLock,
  startProjectService,
  upload,
} from '../support/project-fixtures.js';
import { ADMIN } from '../support/service.js';
import { scratchFolder } from '../support/storage.js';

const POLICY = 'policy:\n  maxSeverity: high\n';
const idsOf = (findings) => findings.map(({ id }) => id).sort();

let service, close;
beforeAll(async () => ({ service, close } = await startProjectService()));
afterAll(() => close?.());

describe('an upload', () => {
  const files = [{ path: '.service.yml', content: POLICY }];

  it('does not pass as another ref', async () => {
    const project = await createProject(service, { manifest: { ...upload('2.0.0'), files } });
    const { body } = await project.scan({ ref: 'feature' });
    expect(body).toMatchObject({ scan: { ref: 'feature', complete: false, grade: 'I' }, policy: { passed: false } });
    expect(warningsOf(body.result)).toContain('other-ref');
    expect((await project.scan({ ref: 'refs/heads/main' })).body.policy.passed).toBe(true);
  });

  it('fixes nothing that newer files have shown, until it is replaced', async () => {
    const project = await createProject(service, { manifest: upload('2.0.0') });
    await project.scan(upload('1.0.0'));
    const { applied, result } = (await project.scan()).body;
    expect([applied, warningsOf(result).at(-1), await project.openFindings()]).toEqual([false, 'upload-outdated', 1]);
    await service.admin.put(`${project.path}/manifest`, upload('2.0.0'));
    expect((await project.scan()).body).toMatchObject({ applied: true, changes: { fixed: [{ id: 'GHSA-npm' }] } });
  });

  it('fixes nothing when a package leaves the target framework for another', async () => {
    const lock = (framework) => ({
      filename: 'packages.lock.json',
      content: JSON.stringify({
        version: 1,
        dependencies: { 'net8.0': {}, [framework]: JSON.parse(nugetLock('1.0.0')).dependencies['net8.0'] },
      }),
    });
    const project = await createProject(service, { targetFramework: 'net8.0' });
    await project.scan(lock('net8.0'));
    expect((await project.scan(lock('net48'))).body.changes).toMatchObject({
      fixed: [],
      removed: [{ id: 'GHSA-net' }],
    });
  });

  it('lends its policy to given manifests that bring none', async () => {
    const project = await createProject(service, { manifest: { ...upload('2.0.0'), files } });
    expect((await project.scan(upload('1.0.0'))).body.policy.violations).toMatchObject([{ rule: 'maxSeverity' }]);
    const own = [{ path: '.service.yml', content: 'policy:\n  maxSeverity: critical\n' }];
    expect((await project.scan({ ...upload('1.0.0'), files: own })).body.policy.passed).toBe(true);
  });

  it('takes Directory.Packages.props as a companion, and still audits one that stands alone', async () => {
    const props = (version) => ({
      path: 'Directory.Packages.props',
      content: `<Project><ItemGroup><PackageVersion Include="Acme.Json" Version="${version}" /></ItemGroup></Project>`,
    });
    const manifests = [{ path: 'web/package-lock.json', content: npmLock('1.0.0') }, props('2.0.0')];
    const project = await createProject(service, { manifest: { manifests } });
    const { body } = await project.scan({ files: [props('1.0.0')] });
    expect(idsOf(body.changes.new)).toEqual(['GHSA-net', 'GHSA-npm']);
  });
});

describe('a project', () => {
  it("tells the command's folders apart, and a deleted manifest from one that was not scanned", async () => {
    const cwd = scratchFolder();
    const write = (folder, version) => {
      mkdirSync(join(cwd, folder), { recursive: true });
      writeFileSync(join(cwd, folder, 'package-lock.json'), npmLock(version));
    };
    const env = { LOCKWARDEN_URL: service.url, LOCKWARDEN_API_KEY: ADMIN.key };
    const scan = async (...words) =>
      JSON.parse((await runCli(['scan', ...words, '--project', 'folders', '-f', 'json'], { env, cwd })).stdout).changes;
    write('.', '1.0.0');
    write('web', '2.0.0');
    write('old', '1.0.0');
    await scan();
    expect(await scan('web')).toMatchObject({ fixed: [], removed: [{ id: 'GHSA-npm' }] });
    await scan('--exclude', 'old');
    rmSync(join(cwd, 'old'), { recursive: true });
    await scan();
    write('.', '2.0.0');
    expect(await scan()).toMatchObject({ fixed: [{ id: 'GHSA-npm' }], removed: [] });
  });

  it('is created once per key, under a name of its own', async () => {
    const create = (headers) => service.admin.post('/api/projects', { name: 'shop' }, headers);
    const [first, again] = await Promise.all([1, 2].map(() => create({ 'idempotency-key': 'shop' })));
    expect([first.status, again.body, first.body.lastScan]).toEqual([201, first.body, null]);
    expect((await create({})).status).toBe(409);
    const other = await createProject(service);
    expect((await service.admin.patch(other.path, { name: 'shop' })).status).toBe(409);
    expect((await service.admin.get('/api/projects?name=shop')).body.items).toEqual([first.body]);
    expect([(await other.scan()).status, (await service.admin.get(`${other.path}/sbom`)).status]).toEqual([409, 409]);
  });

  it.each([
    [{ repository: { url: 'git@git.example:acme/shop.git' } }, /HTTP/],
    [{ repository: { url: 'http://user:secret@127.0.0.1/shop.git' } }, /password|credentials|user/i],
    [{ manifest: { filename: 'package.json', content: '{' } }, /package\.json/],
    [{ repository: { url: 'http://127.0.0.1/shop.git?private_token=x' } }, /query or fragment/],
    [{ repository: { url: 'http://127.0.0.1/shop.git#x' } }, /query or fragment/],
    [{ manifest: {} }, /filename is required/],
    [{ schedule: 'hourly' }, /schedule must be one of/],
  ])('is refused with %j', async (fields, error) => {
    const answer = await service.admin.post('/api/projects', { name: 'refused', ...fields });
    expect(answer).toMatchObject({ status: 400, body: { error: expect.stringMatching(error) } });
  });

  it('keeps what a change leaves out, and clears what it sets to null', async () => {
    const licensePolicy = { mode: 'allowlist', licenses: ['MIT'] };
    const project = await createProject(service, { manifest: upload('1.0.0'), schedule: 'weekly', licensePolicy });
    const { body } = await service.admin.patch(project.path, { name: 'renamed', schedule: null });
    expect(body).toMatchObject({ name: 'renamed', nextScanAt: null, licensePolicy, manifest: project.manifest });
    expect((await service.admin.put(`${project.path}/manifest`, { ...upload('1.0.0'), content: '[' })).status).toBe(
      400,
    );
    expect((await project.scan()).body.result).toMatchObject({ highCount: 1, licenseIssues: [{ id: 'left-pad' }] });
    expect((await service.admin.delete(project.path)).status).toBe(204);
    expect((await service.admin.get(project.path)).status).toBe(404);
  });

  it('is gated by its licence policy, and has no verdict between a change of it and the next scan', async () => {
    const project = await createProject(service, { manifest: upload('2.0.0') });
    const passed = async () => (await project.read()).current.passed;
    await project.scan();
    expect(await passed()).toBe(true);
    await service.admin.patch(project.path, { licensePolicy: { mode: 'allowlist', licenses: ['MIT'] } });
    expect(await passed()).toBeNull();
    const { body } = await project.scan();
    expect([body.scan.policyPassed, body.policy, await passed()]).toEqual([false, undefined, false]);
    expect((await eventsOf(service, project)).filter(({ event }) => event === 'policy.failed')).toMatchObject([
      { data: { violations: [{ rule: 'licensePolicy', package: 'left-pad' }] } },
    ]);
  });

  it('serves a pipeline whose key has projects.scan alone', async () => {
    const ci = await service.withScopes('projects.scan');
    await ci.post('/api/projects', { name: 'pipeline' });
    const path = `/api/projects/${(await ci.get('/api/projects?name=pipeline')).body.items[0].id}`;
    const manifests = [{ path: 'web/package-lock.json', content: npmLock('1.0.0') }];
    expect((await ci.put(`${path}/manifest`, { manifests })).status).toBe(200);
    const scan = () =>
      ci.post(`${path}/scan`, { files: [{ path: '.service.yml', content: POLICY }] }, { 'idempotency-key': 'build' });
    const { body } = await scan();
    expect([body.policy.passed, (await scan()).body]).toEqual([false, body]);

    const queued = await ci.post(`${path}/scan`, { ref: 'pr', commit: 'abc', manifests }, IN_BACKGROUND);
    expect([queued.status, queued.body.scan]).toMatchObject([202, { status: 'queued', ref: 'pr', commit: 'abc' }]);
    expect((await ci.get(queued.headers.get('location'))).status).toBe(200);
    const refused = await Promise.all([ci.get('/api/projects'), ci.patch(path, {}), ci.delete(path)]);
    expect(refused.map(({ status }) => status)).toEqual([403, 403, 403]);
  });

  it('is hidden from other organizations, and from keys narrowed to other projects', async () => {
    const [own, hidden] = [await createProject(service), await createProject(service, { manifest: upload('1.0.0') })];
    const { scan } = (await hidden.scan()).body;
    const scopes = ['projects.read', 'projects.scan', 'projects.write'];
    const { key } = (await service.admin.post('/api/api-keys', { name: 'narrow', scopes, projectIds: [own.id] })).body;
    const [narrow, stranger] = [service.withKey(key), (await createOrganization(service)).key];
    for (const client of [narrow, stranger]) {
      const answers = await Promise.all([
        ...['', '/scans', `/scans/${scan.id}`, '/sbom'].map((rest) => client.get(hidden.path + rest)),
        client.get(`${own.path}/scans/${scan.id}`),
        client.post(`${hidden.path}/scan`),
        client.put(`${hidden.path}/manifest`, upload('2.0.0')),
        client.patch(hidden.path, {}),
        client.delete(hidden.path),
      ]);
      expect(answers.map(({ status }) => status)).toEqual(Array(9).fill(404));
    }
    expect(idsOf((await narrow.get('/api/projects')).body.items)).toEqual([own.id]);
    expect((await narrow.post('/api/projects', { name: 'wider' })).status).toBe(403);
  });

  it('carries triage into its policy, SARIF and SBOM', async () => {
    const files = [{ path: '.service.yml', content: POLICY }];
    const project = await createProject(service, { manifest: { ...upload('1.0.0'), files } });
    await project.scan();
    await service.admin.put('/api/vulnerabilities/GHSA-npm/triage', {
      projectId: project.id,
      state: 'false_positive',
      reason: 'Unused',
    });
    const { scan, policy } = (await project.scan()).body;
    expect(policy).toMatchObject({ passed: true, ignored: [{ id: 'GHSA-npm', by: 'triage' }] });
    const sarif = (await service.admin.get(`${project.path}/scans/${scan.id}?format=sarif`)).body;
    expect(sarif.runs[0].results).toEqual([]);
    const sbom = (await service.admin.get(`${project.path}/sbom`)).body;
    expect([cycloneDxFaults(sbom), sbom.vulnerabilities[0].analysis.state]).toEqual([[], 'false_positive']);
    expect((await service.admin.get(`${project.path}/sbom?format=spdx`)).body.spdxVersion).toBe('SPDX-2.3');
  });
});
