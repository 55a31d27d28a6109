import { startGitServer } from '../support/git-server.js';
import { startLoopbackServer } from '../support/loopback-server.js';
import {
  createProject,
  IN_BACKGROUND,
  npmLock,
  nugetLock,
  startProjectService,
  upload,
} from '../support/project-fixtures.js';
import { eventually } from '../support/service.js';

let service, close, git;
beforeAll(async () => {
  ({ service, close } = await startProjectService());
  git = await startGitServer();
  git.commit({ 'package-lock.json': npmLock('1.0.0') });
  for (const branch of ['next', 'release']) git.commit({ 'package-lock.json': npmLock('2.0.0') }, { branch });
});
afterAll(() => Promise.all([close?.(), git?.close()]));

const lock = (path, version) => ({ path, content: npmLock(version) });
const changeFiles = ({ path }, body) => service.admin.patch(`${path}/manifest`, body);
const pathsOf = async ({ path }) => (await service.admin.get(`${path}/manifest`)).body.files.map((file) => file.path);

describe('uploaded files', () => {
  it('are listed, and added, replaced and removed alone', async () => {
    const policy = { path: '.service.yml', content: 'policy:\n  maxSeverity: high\n' };
    const project = await createProject(service, { manifest: { ...upload('1.0.0'), files: [policy] } });
    expect((await service.admin.get(`${project.path}/manifest`)).body.files).toEqual([
      { path: 'package-lock.json', bytes: npmLock('1.0.0').length },
      { path: '.service.yml', bytes: policy.content.length },
    ]);
    const api = { path: 'api/packages.lock.json', content: nugetLock('1.0.0') };
    const changed = await changeFiles(project, { manifests: [api, lock('.\\package-lock.json', '2.0.0')] });
    expect(changed.body.manifest.fileCount).toBe(3);
    const { result, policy: verdict } = (await project.scan()).body;
    expect([result.packageCount, result.vulnerabilityCount, verdict.passed]).toEqual([2, 1, false]);

    await changeFiles(project, { remove: [api.path, 'never/stored'] });
    expect(await pathsOf(project)).toEqual(['.\\package-lock.json', '.service.yml']);
    expect((await project.scan()).body.changes).toMatchObject({ fixed: [], removed: [{ id: 'GHSA-net' }] });
  });

  it.each([
    [{}, /Send manifests, remove, or both/],
    [{ remove: ['package-lock.json'] }, /no manifest/],
    [{ manifests: [{ path: 'package-lock.json', content: '{ broken' }] }, /package-lock.json/],
  ])('stay when %j is refused', async (change, message) => {
    const project = await createProject(service, { manifest: upload('1.0.0') });
    const { status, body } = await changeFiles(project, change);
    expect([status, body.error]).toEqual([400, expect.stringMatching(message)]);
    expect((await project.read()).manifest).toEqual(project.manifest);
  });

  it('lose no change that was accepted beside another', async () => {
    const project = await createProject(service, { manifest: upload('1.0.0') });
    const paths = ['a', 'b', 'c', 'd'].map((folder) => `${folder}/package-lock.json`);
    const answers = await Promise.all(paths.map((path) => changeFiles(project, { manifests: [lock(path, '1.0.0')] })));
    const accepted = paths.filter((_, at) => answers[at].status === 200);
    expect(answers.filter(({ status }) => status === 409)).toHaveLength(paths.length - accepted.length);
    expect((await pathsOf(project)).sort()).toEqual([...accepted, 'package-lock.json']);
  });

  it('cannot be made to count as new by changing one of them', async () => {
    const project = await createProject(service, { manifest: upload('2.0.0') });
    await project.scan(upload('1.0.0'));
    const manifests = [lock('web/package-lock.json', '2.0.0')];
    expect((await changeFiles(project, { manifests })).status).toBe(409);
    expect((await changeFiles(project, { manifests, remove: ['package-lock.json'] })).status).toBe(200);
  });
});

describe('a linked repository', () => {
  it('is scanned at a changed branch, though defaultRef was set', async () => {
    const project = await createProject(service, { repository: { url: git.url, branch: 'main' }, defaultRef: 'next' });
    const change = async (repository) => (await service.admin.patch(project.path, { repository })).body;
    expect((await change({ url: git.url, branch: 'main' })).defaultRef).toBe('next');
    expect(await change({ branch: 'release' })).toMatchObject({ defaultRef: 'release', repository: { url: git.url } });
    expect((await project.scan()).body).toMatchObject({ scan: { ref: 'release' }, applied: true });
  });

  it('is scanned at a corrected address, though every slot hangs on the former one', async () => {
    const silent = await startLoopbackServer(() => {});
    try {
      const project = await createProject(service, { repository: { url: `${silent.url}/repo.git` } });
      const start = async () => (await project.scan({}, IN_BACKGROUND)).body.scan.id;
      const hanging = [await start(), await start(), await start(), await start()];
      await eventually(() => expect(silent.requests).toHaveLength(4));
      await service.admin.patch(project.path, { repository: { url: git.url } });
      expect(await project.ended(await start())).toMatchObject({ scan: { status: 'completed' }, applied: true });
      for (const id of hanging) expect((await project.ended(id)).scan.error).toMatch(/changed or unlinked/);
      expect((await project.read()).lastFailure).toBeNull();
    } finally {
      await silent.close();
    }
  });

  it('takes its failure and the next scan with it when it is unlinked', async () => {
    const project = await createProject(service, { repository: { url: git.url, branch: 'gone' }, schedule: 'daily' });
    await project.scan();
    expect((await project.read()).lastFailure).not.toBeNull();
    const { body } = await service.admin.patch(project.path, { repository: null });
    expect(body).toMatchObject({ lastFailure: null, nextScanAt: null, schedule: 'daily' });
    const refused = await service.admin.patch(project.path, { repository: { branch: 'main' } });
    expect([refused.status, refused.body.error]).toEqual([400, expect.stringMatching(/url is required/)]);
    expect((await changeFiles(project, { manifests: [lock('package-lock.json', '1.0.0')] })).body.nextScanAt).toBe(
      project.nextScanAt,
    );
  });
});

it.each([
  [{ targetFramework: 'banana' }, /^targetFramework must be a .NET framework/],
  [{ licensePolicy: { mode: 'blocklist', licenses: [' , '] } }, /must hold only names of licences/],
])('refuses %j for a project, an audit and an SBOM', async (options, message) => {
  const answers = [
    await service.admin.post('/api/projects', { name: 'refused', ...options }),
    await service.admin.patch((await createProject(service)).path, options),
    await service.admin.post('/api/audit', { ...upload('1.0.0'), ...options }),
    await service.admin.post('/api/sbom', { ...upload('1.0.0'), ...options }),
  ];
  for (const { status, body } of answers) expect([status, body.error]).toEqual([400, expect.stringMatching(message)]);
});

it("refuses to store an empty blocklist, and takes a project's own alias for a framework", async () => {
  const licensePolicy = { mode: 'blocklist', licenses: [] };
  expect((await service.admin.post('/api/projects', { name: 'refused', licensePolicy })).status).toBe(400);
  const content = '<Project><PropertyGroup><TargetFrameworks>desktop</TargetFrameworks></PropertyGroup></Project>';
  const audit = await service.admin.post('/api/audit', { filename: 'a.csproj', content, targetFramework: 'desktop' });
  expect(audit.status).toBe(200);
});

it('lists the projects of a grade or a state, as the summary counts them', async () => {
  const ranged = { filename: 'package.json', content: '{"dependencies":{"left-pad":"*"}}' };
  const clean = await createProject(service, { manifest: upload('2.0.0') });
  const partial = await createProject(service, { manifest: ranged });
  const failing = await createProject(service, { repository: { url: git.url, branch: 'gone' } });
  for (const project of [clean, partial, failing]) await project.scan();
  const list = async (query) => (await service.admin.get(`/api/projects?total=true&${query}`)).body;
  const ours = async (query) => {
    const { items } = await list(query);
    return [clean, partial, failing].filter(({ id }) => items.some((item) => item.id === id));
  };
  expect(await ours('grade=A&state=complete')).toEqual([clean]);
  expect(await ours('grade=I')).toEqual([partial]);
  expect(await ours('grade=A&state=incomplete')).toEqual([]);
  expect(await ours('state=incomplete')).toEqual([partial]);
  expect(await ours('state=failing')).toEqual([failing]);
  const { projects } = (await service.admin.get('/api/vulnerabilities/summary')).body;
  expect({
    total: (await list('limit=1')).total,
    unscanned: (await list('limit=1&state=unscanned')).total,
    incomplete: (await list('limit=1&state=scan-incomplete')).total,
    outdated: (await list('limit=1&state=outdated')).total,
  }).toEqual(projects);
});
