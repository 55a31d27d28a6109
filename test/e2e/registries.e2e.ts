import { startFakeNpmRegistry } from '../support/fake-npm-registry.js';
import { startFakeNugetRegistry } from '../support/fake-nuget-registry.js';
import { osvRecord, writeOsvExport } from '../support/osv-export.js';
import { createOrganization } from '../support/people.js';
import { eventually, TestService } from '../support/service.js';
import { scratchFolder } from '../support/storage.js';

const ODD_TEXT = 'It\'s "old"? \\ $1 \u0000 \ud800 é';
const PUBLIC = {
  'left-pad': { versions: { '1.0.0': { license: 'WTFPL', deprecated: ODD_TEXT }, '1.3.0': { license: 'MIT' } } },
  '@types/left-pad': { versions: { '1.2.0': { license: 'MIT' } } },
  expresss: { versions: { '1.0.0': {} } },
  'taken-down': { versions: { '0.0.1-security': {} } },
};

let service, npm, nuget, internal;
const lookUp = (path) => service.admin.get(`/api/registry/${path}`);
const codes = ({ body }) => body.warnings.map(({ code }) => code);
const ids = ({ body }) => body.vulnerabilities.map(({ id }) => id);
const manifest = (name, version) => ({
  filename: 'package-lock.json',
  content: JSON.stringify({ lockfileVersion: 3, packages: { '': {}, [`node_modules/${name}`]: { version } } }),
});

beforeAll(async () => {
  npm = await startFakeNpmRegistry(PUBLIC);
  nuget = await startFakeNugetRegistry({ 'Acme.Data': [{ version: '2.0.0', licenseExpression: 'MIT' }] });
  internal = await startFakeNpmRegistry(
    {
      '@acme/ui': { versions: { '1.0.0': { license: 'BUSL-1.1' }, '7.7.7': {} } },
      '@shop/cart': { versions: { '7.7.7': {} } },
      '@all/kit': { versions: { '7.7.7': {} } },
    },
    { authorization: 'Bearer s3cret' },
  );
  service = await TestService.start({
    OSV_URL: await writeOsvExport(scratchFolder(), [
      osvRecord({ id: 'GHSA-aaaa-aaaa-aaaa', name: 'left-pad', fixed: '1.1.0' }),
      osvRecord({ id: 'MAL-2025-1', name: 'wholly-bad' }),
      osvRecord({ id: 'MAL-2025-2', name: 'once-bad', versions: ['9.9.9'] }),
    ]),
    NPM_REGISTRY_URL: npm.url,
    NUGET_INDEX_URL: nuget.url,
    PRIVATE_REGISTRIES: JSON.stringify([
      { ecosystem: 'npm', url: internal.url, packages: ['@acme/*'], token: 's3cret' },
      { ecosystem: 'npm', url: internal.url, packages: ['@shop/*'], token: 's3cret', organizations: ['Shop'] },
      { ecosystem: 'npm', url: internal.url, packages: ['@shop/*'], token: 'wrong', organizations: ['Rival'] },
      { ecosystem: 'npm', url: internal.url, packages: ['@all/*'], token: 's3cret', organizations: ['*'] },
    ]),
  });
  await eventually(async () => expect((await lookUp('npm/left-pad')).body.advisories.source).toBe('osv'));
});

afterAll(() => Promise.all([service?.dispose(), npm.close(), nuget.close(), internal.close()]));

describe('GET /api/registry', () => {
  it('describes the latest version, or the one asked for', async () => {
    expect((await lookUp('npm/left-pad')).body).toMatchObject({
      version: '1.3.0',
      versionExists: true,
      license: 'MIT',
      vulnerabilities: [],
      typosquatWarning: null,
      complete: true,
    });
    expect((await lookUp('npm/left-pad?version=1.0.0')).body).toMatchObject({
      latestVersion: '1.3.0',
      license: 'WTFPL',
      deprecated: ODD_TEXT,
      vulnerabilities: [{ id: 'GHSA-aaaa-aaaa-aaaa', fixedVersion: '1.1.0' }],
    });
    expect((await lookUp('nuget/acme.data?version=2.0')).body).toMatchObject({ license: 'MIT', complete: true });
  });

  it.each(['@types/left-pad', '@types%2Fleft-pad', '%40types%2fleft-pad'])('takes the scoped name %s', async (name) => {
    expect((await lookUp(`npm/${name}`)).body).toMatchObject({ name: '@types/left-pad', latestVersion: '1.2.0' });
  });

  it('warns of a look-alike name', async () => {
    expect((await lookUp('npm/expresss')).body.typosquatWarning).toMatchObject({ similarTo: 'express' });
  });

  it('shows the advisories of malware that the registry has removed', async () => {
    expect(ids(await lookUp('npm/wholly-bad'))).toEqual(['MAL-2025-1']);
    expect(ids(await lookUp('npm/once-bad?version=9.9.9'))).toEqual(['MAL-2025-2']);
  });

  it.each([
    ['npm/left-pad?version=8.0.0', 'version-not-found'],
    ['npm/taken-down', 'package-withdrawn'],
  ])('does not let %s read as clean', async (path, code) => {
    const response = await lookUp(path);
    expect([response.body.complete, codes(response)]).toEqual([false, [code]]);
  });

  it.each([
    ['npm/no-such-package', 404, 'package_not_found'],
    ['pypi/requests', 400, 'invalid_request'],
    ['npm/..%2F..%2Fadmin', 400, 'invalid_request'],
    ['npm/left-pad?version=^1.0.0', 400, 'invalid_request'],
    ['npm/left-pad?version=1.0.0&version=1.3.0', 400, 'invalid_request'],
  ])('answers %s with %i %s', async (path, status, code) => {
    expect(await lookUp(path)).toMatchObject({ status, body: { error: { code, message: expect.any(String) } } });
  });

  it('needs a key with audit.run', async () => {
    const path = '/api/registry/npm/left-pad';
    expect((await service.anonymous.get(path)).body.error.code).toBe('unauthorized');
    expect((await (await service.withScopes('projects.read')).get(path)).status).toBe(403);
  });
});

it('shows a private registry to an audit and not to the public scan', async () => {
  const audit = await service.admin.post('/api/audit', manifest('@acme/ui', '1.0.0'));
  expect(audit.body.reports).toMatchObject([{ latestVersion: '7.7.7', license: 'BUSL-1.1' }]);
  const scan = await service.anonymous.post('/api/scan', manifest('@acme/ui', '1.0.0'));
  expect(scan.body.reports).toMatchObject([{ latestVersion: 'unknown', license: 'unknown' }]);
  expect(npm.paths().join()).not.toContain('acme');
});

it('shows a private registry, cached or not, only to its organizations', async () => {
  const keyOfNew = async (name) => (await createOrganization(service, name)).key;
  const readable = async (client) => {
    const names = [];
    for (const name of ['@acme/ui', '@shop/cart', '@all/kit']) {
      const answers = [
        await client.get(`/api/registry/npm/${name}?version=1.0.0`),
        await client.post('/api/audit', manifest(name, '1.0.0')),
      ];
      expect(answers.map(({ status }) => status)).toEqual([200, 200]);
      const [lookedUp, audited] = answers.map(({ text }) => text.includes('7.7.7'));
      expect(audited).toBe(lookedUp);
      if (lookedUp) names.push(name);
    }
    return names;
  };
  expect(await readable(service.admin)).toEqual(['@acme/ui', '@all/kit']);
  expect(await readable(await keyOfNew('Shop'))).toEqual(['@shop/cart', '@all/kit']);
  expect(await readable(await keyOfNew('Shop'))).toEqual(['@all/kit']);
  expect(await readable(await keyOfNew('Rival'))).toEqual(['@all/kit']);
  expect(npm.paths().join()).not.toMatch(/acme|shop/);
});

describe('after a restart, with the registry hanging', () => {
  beforeAll(async () => {
    await lookUp('npm/@types/left-pad');
    await lookUp('npm/gone');
    await lookUp('nuget/acme.data');
    npm.intercept = () => undefined;
    service.env.REGISTRY_DEADLINE_MS = '1000';
    // The cache is written in batches, the last of them at shutdown.
    await service.process.stop();
    await service.sql(
      `update registry_package set fetched_at = now() - interval '31 days' where key ~ ':(@types/|gone)'`,
    );
    await service.sql(`update registry_package set fetched_at = now() - interval '1 day' where key ~ ':acme.data$'`);
    await service.restart();
  });

  it("renews yesterday's answer from another registry without downloading it", async () => {
    nuget.requests.length = nuget.downloads.length = 0;
    expect((await lookUp('nuget/acme.data?version=2.0')).body).toMatchObject({ license: 'MIT', complete: true });
    await eventually(() => expect(nuget.paths()).toContain('/v3/semver2/acme.data/index.json'));
    expect(nuget.downloads).toEqual(['/v3/index.json']);
  });

  it('answers from the stored cache', async () => {
    npm.requests.length = 0;
    expect((await lookUp('npm/left-pad?version=1.0.0')).body).toMatchObject({ deprecated: ODD_TEXT, complete: true });
    expect(npm.requests).toEqual([]);
  });

  it('still answers, and says what it does not know', async () => {
    const audit = await service.admin.post('/api/audit', manifest('uncached', '1.0.0'));
    expect([audit.status, codes(audit)]).toEqual([200, ['registry-unavailable']]);
    const response = await lookUp('npm/uncached?version=1.0.0');
    expect([response.body.complete, codes(response)]).toEqual([false, ['registry-unavailable']]);
    expect(await lookUp('npm/uncached')).toMatchObject({
      status: 502,
      body: { error: { code: 'registry_unavailable' } },
    });
  });

  it('has pruned old entries alone', async () => {
    const names = (await service.sql('select key from registry_package')).map(({ key }) => key.split(':')[1]);
    expect(names).toContain('left-pad');
    expect(names).not.toContain('@types/left-pad');
    expect(names).not.toContain('gone');
  });
});
