import { hubOver, nugetFake } from '../../../test/support/hub-harness.js';
import { FRESH_MS } from './cached-package.js';

async function over(entries, options = {}) {
  const fake = await nugetFake({ 'Acme.Data': entries }, options);
  return { fake, ...hubOver({ defaults: { nuget: fake.url } }, 'nuget') };
}

const HISTORY = [
  { version: '1.0.0', licenseUrl: 'https://www.apache.org/licenses/LICENSE-2.0' },
  { version: '1.1.0-Beta.1+sha', licenseExpression: 'MIT', licenseUrl: 'https://www.apache.org/licenses/LICENSE-2.0' },
  { version: '1.2.0.5', licenseExpression: '', licenseUrl: 'https://aka.ms/deprecateLicenseUrl' },
  { version: '2.0.0', listed: false, licenseExpression: 'ISC' },
  { version: '2.1.0', published: '1900-01-01T00:00:00+00:00' },
  { version: '3.0.0-rc.1', listed: true },
];

describe('the NuGet client', () => {
  it.each([
    ['inline', 64],
    ['paged', 1],
  ])('reads %s registrations, whatever the spelling of id and version', async (_, pageSize) => {
    const { ask, fake } = await over(HISTORY, { pageSize });
    const answers = await ask(['Acme.Data@1.0', 'ACME.DATA@1.1.0-beta.1', 'acme.data@1.02.0.5', 'Acme.Data@2.0.0.0']);
    expect(answers.map(({ facts }) => facts)).toEqual(
      ['Apache-2.0', 'MIT', null, 'ISC'].map((license) => ({
        latestVersion: '1.2.0.5',
        license,
        deprecated: null,
        versionExists: true,
      })),
    );
    expect(fake.paths().filter((path) => path.endsWith('index.json'))).toEqual([
      '/v3/index.json',
      '/v3/semver2/acme.data/index.json',
    ]);
  });

  it.each([
    [[{ version: '1.0.0-rc.10' }, { version: '1.0.0-rc.9' }, { version: '1.0.0', listed: false }], '1.0.0-rc.10'],
    [[{ version: '1.0.0', listed: false }], null],
    [[{ version: 'junk' }, { version: '1.0.0+sha' }], '1.0.0'],
  ])('takes the latest of %j to be %s', async (entries, latestVersion) => {
    expect(await (await over(entries)).one('Acme.Data@1.0.0')).toMatchObject({ facts: { latestVersion } });
  });

  it.each([
    [{ reasons: ['Other'], message: 'Moved.', alternatePackage: { id: 'Acme.Db' } }, 'Moved. Use Acme.Db instead.'],
    [{ reasons: ['CriticalBugs', 7] }, 'Deprecated. It has critical bugs.'],
  ])('words the deprecation %j', async (deprecation, deprecated) => {
    const { one } = await over([{ version: '1.0.0', deprecation }]);
    expect(await one('Acme.Data@1.0.0')).toMatchObject({ facts: { deprecated } });
  });

  it.each([
    ['inline', 64, 'index.json'],
    ['paged', 2, 'page/0.json'],
  ])('downloads only what has changed of %s registrations', async (_, pageSize, changed) => {
    const dependencyGroups = [{ targetFramework: 'net8.0', dependencies: [{ id: 'Acme.Core', range: '[1.0.0, )' }] }];
    const history = HISTORY.map((entry) => ({ ...entry, dependencyGroups }));
    const { hub, refs, fake, clock } = await over(history, { pageSize });
    const packages = refs(history.map(({ version }) => `Acme.Data@${version}`));
    const later = async () => {
      clock.now += FRESH_MS.found;
      fake.downloads.length = 0;
      const registry = hub.forAudit({ includePrivate: true, deadlineMs: 20_000 });
      return [await registry.lookUp(packages), await registry.releases(packages)];
    };
    const [answers, releases] = await later();
    const asked = fake.requests.length;
    expect(await later()).toEqual([answers, releases]);
    expect([fake.downloads, fake.requests.length]).toEqual([[], 2 * asked - 1]);

    history[0].deprecation = { message: 'Old.' };
    const deprecated = { ...answers[0], facts: { ...answers[0].facts, deprecated: 'Old.' } };
    expect(await later()).toEqual([answers.with(0, deprecated), releases]);
    expect(fake.downloads).toEqual([`/v3/semver2/acme.data/${changed}`]);
  });

  it('downloads only the index and the new page for a new version', async () => {
    const history = [...HISTORY];
    const { one, fake, clock } = await over(history, { pageSize: 2 });
    await one('Acme.Data@1.0.0');
    history.push({ version: '1.5.0' });
    clock.now += FRESH_MS.found;
    fake.downloads.length = 0;
    expect(await one('Acme.Data@1.0.0')).toMatchObject({ facts: { license: 'Apache-2.0', latestVersion: '1.5.0' } });
    expect(fake.downloads).toEqual(['/v3/semver2/acme.data/index.json', '/v3/semver2/acme.data/page/3.json']);
  });

  it('falls back on an older hive', async () => {
    const { one } = await over(HISTORY, { hives: ['RegistrationsBaseUrl'] });
    expect(await one('Acme.Data@1.0.0')).toMatchObject({ facts: { license: 'Apache-2.0' } });
  });

  it.each(['/v3/index.json', '/v3/semver2/acme.data/page/1.json'])(
    'does not take a missing %s for a missing package, and recovers',
    async (path) => {
      const { one, fake, clock } = await over(HISTORY, { pageSize: 2 });
      fake.intercept = (request, response, answer) => (request.url === path ? response.writeHead(404).end() : answer());
      expect((await one('Acme.Data@1.0.0')).status).toBe('unavailable');
      fake.intercept = undefined;
      clock.now += 60_000;
      expect((await one('Acme.Data@1.0.0')).status).toBe('found');
    },
  );

  it('sends only what can be an id', async () => {
    const { ask, fake } = await over([]);
    const answers = await ask(['..@1', 'a/b@1', 'a?b@1', '$(Id)@1', 'a%2fb@1', 'Größe@1']);
    expect(new Set(answers.map(({ status }) => status))).toEqual(new Set(['not-found']));
    expect(fake.paths()).toEqual(['/v3/index.json', '/v3/semver2/gr%C3%B6%C3%9Fe/index.json']);
  });

  it('keeps credentials from a hive on another origin', async () => {
    const hive = await nugetFake({ 'Acme.Data': HISTORY });
    const feed = await nugetFake({}, { hiveOrigin: hive.origin, authorization: `Basic ${btoa('token:s3cret')}` });
    const privateRegistries = [{ ecosystem: 'nuget', url: feed.url, packages: ['acme.*'], token: 's3cret' }];
    expect((await hubOver({ privateRegistries }, 'nuget').one('Acme.Data@1.0.0')).status).toBe('found');
    expect(hive.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });
});
