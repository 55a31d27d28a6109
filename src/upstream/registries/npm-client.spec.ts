import { hubOver, npmFake } from '../../../test/support/hub-harness.js';

async function over(packages) {
  const fake = await npmFake(packages);
  return { fake, ...hubOver({ defaults: { npm: fake.url } }) };
}

describe('the npm client', () => {
  it('gives the licence and deprecation of the installed version, and the tagged latest', async () => {
    const versions = {
      '1.0.0': { license: 'MIT', deprecated: 'Use 2.' },
      '2.0.0': { license: 'ISC', deprecated: '' },
      '3.0.0': { license: 'BUSL-1.1' },
    };
    const { ask, fake } = await over({ '@acme/ui': { versions, latest: '2.0.0' } });
    const answers = await ask(['@acme/ui@1.0.0', '@acme/ui@v2.0.0+build', '@acme/ui@9.0.0']);
    expect(answers.map(({ facts }) => facts)).toEqual([
      { latestVersion: '2.0.0', license: 'MIT', deprecated: 'Use 2.', versionExists: true },
      { latestVersion: '2.0.0', license: 'ISC', deprecated: null, versionExists: true },
      { latestVersion: '2.0.0', license: null, deprecated: null, versionExists: false },
    ]);
    expect(fake.paths()).toEqual(['/@acme%2fui']);
  });

  it.each([
    [{ license: { type: 'MIT' } }, { license: 'MIT' }],
    [{ licenses: [{ type: 'MIT' }] }, { license: 'MIT' }],
    [
      { license: 7, deprecated: false },
      { license: null, deprecated: null },
    ],
    [{ deprecated: true }, { license: null, deprecated: 'Deprecated.' }],
  ])('reads %j', async (fields, facts) => {
    const { one } = await over({ a: { versions: { '1.0.0': fields, '2.0.0': { license: 'ISC' } } } });
    expect(await one('a@1.0.0')).toMatchObject({ facts });
  });

  it('takes the highest stable version when the tag leads nowhere', async () => {
    const versions = { '1.10.0': {}, '1.9.0': {}, '2.0.0-rc.1': {}, junk: {} };
    const { one } = await over({ a: { versions, latest: '5.0.0' } });
    expect((await one('a@1.9.0')).facts.latestVersion).toBe('1.10.0');
  });

  it.each([
    ['{"name":"a","time":{"unpublished":{}}}', 'not-found'],
    ['\uFEFF{"versions":{"1.0.0":null}}', 'found'],
    ['<html>Sign in</html>', 'unavailable'],
    ['{"error":"oops"}', 'unavailable'],
    ['null', 'unavailable'],
    ['{"versions":{"1.0.0":{}}', 'unavailable'],
  ])('takes the answer %s as %s', async (body, status) => {
    const { one, fake } = await over({});
    fake.intercept = (_, response) => response.end(body);
    expect((await one('a@1.0.0')).status).toBe(status);
  });

  it('reads a document of many chunks, with characters that span them', async () => {
    const deprecated = '€'.repeat(900);
    const manifest = { license: 'MIT', deprecated, readme: '"license":"GPL-3.0"}', config: { license: 'ISC' } };
    const versions = Object.fromEntries(Array.from({ length: 500 }, (_, patch) => [`1.0.${patch}`, manifest]));
    const { ask } = await over({ a: { versions } });
    const answers = await ask(Object.keys(versions).map((version) => `a@${version}`));
    expect(answers.map(({ facts }) => facts)).toEqual(
      Array(500).fill({ latestVersion: '1.0.499', license: 'MIT', deprecated, versionExists: true }),
    );
  });

  it('starts again when a download breaks half-way', async () => {
    const { one, fake } = await over({ a: { versions: { '1.0.0': { license: 'MIT' } } } });
    fake.intercept = (_, response) => {
      fake.intercept = undefined;
      response.write('{"versions":{"9.0.0":{},"1.0', () => response.destroy());
    };
    expect(await one('a@1.0.0')).toMatchObject({ facts: { license: 'MIT', latestVersion: '1.0.0' } });
  });

  it('does not take a 304 that it did not ask for as a missing package', async () => {
    const { one, fake } = await over({});
    fake.intercept = (_, response) => response.writeHead(304).end();
    expect((await one('a@1.0.0')).status).toBe('unavailable');
  });

  it('never sends a name that could alter the path', async () => {
    const { ask, fake } = await over({});
    const names = ['..', '.', '../x', 'a/b', '@a/..', '@a/b/c', 'a?b', 'a#b', '%2e%2e', 'a\\b', 'a\n', '_all_docs', ''];
    const answers = await ask([...names, 'a'.repeat(215)].map((name) => `${name}@1.0.0`));
    expect(new Set(answers.map(({ status }) => status))).toEqual(new Set(['not-found']));
    expect(fake.paths()).toEqual([]);
  });

  it("keeps the registry's path and the name's case", async () => {
    const fake = await npmFake();
    await hubOver({ defaults: { npm: `${fake.url}/repository/npm` } }).one('JSONStream@1.0.0');
    expect(fake.paths()).toEqual(['/repository/npm/JSONStream']);
  });
});
