import { PACKAGE_JSON, YARN_BERRY, YARN_CLASSIC } from '../../../../test/support/lockfile-samples.js';
import { parsedGraph } from '../../../../test/support/parsed-graph.js';

const read = (content, files = {}) => parsedGraph('yarn.lock', content, { files });

describe('classic', () => {
  it('takes what nothing requires for the roots when it comes alone', async () => {
    const { graph, field } = await read(YARN_CLASSIC);
    expect(graph).toMatchObject({ 'a@1.0.0': [true, null, '@s/b@2.0.0'], 'u@4.0.0': [null, null] });
    expect(field((each) => each.integrity)['@s/b@2.0.0']).toBe(`sha1-${'A'.repeat(27)}=`);
  });

  it.each(['packages/*', './packages/**', '**/w*'])('takes roots from the workspaces in %s', async (pattern) => {
    const { graph, gaps } = await read(YARN_CLASSIC, {
      'package.json': { ...PACKAGE_JSON, dependencies: { a: '^1.0.0', web: '*' }, workspaces: { packages: [pattern] } },
      'packages/web/package.json': { name: 'web', dependencies: { u: '4' } },
      'fixtures/x/package.json': { dependencies: { unlocked: '1' } },
    });
    expect([graph['u@4.0.0'], graph['t@3.0.0'][1], gaps]).toEqual([[true, false], true, []]);
  });

  it('calls nothing dev while a workspace is unseen', async () => {
    const { graph } = await read(YARN_CLASSIC, { 'package.json': { ...PACKAGE_JSON, workspaces: ['packages/*'] } });
    expect(graph['u@4.0.0']).toEqual([null, null]);
  });

  it('tells git, folders and tarballs from the registry', async () => {
    const entry = (key, resolved?) => `"${key}":\n  version "1.0.0"\n${resolved ? `  resolved "${resolved}"\n` : ''}`;
    const { field, unresolved } = await read(
      entry('g@user/g', 'https://codeload.github.com/user/g/tar.gz/abc') +
        entry('own@file:./own') +
        entry('out@link:../out') +
        entry('t@file:t.tgz', `file:t.tgz#${'a'.repeat(40)}`),
    );
    expect(field((each) => each.origin)).toEqual({ 't@1.0.0': 'tarball' });
    expect(unresolved).toEqual(['g not-from-registry', 'out not-from-registry']);
  });

  it('reports an entry that lost its first line', async () => {
    expect((await read(YARN_CLASSIC.replace('u@4:\n', ''))).unresolved).toEqual(['tool invalid']);
  });
});

describe('berry', () => {
  it('knows what is direct, but not what is dev, when it comes alone', async () => {
    expect((await read(YARN_BERRY)).graph).toMatchObject({
      'a@1.0.0': [true, null, '@s/b@2.0.0'],
      'u@4.0.0': [false, null],
    });
  });

  it.each([{}, { 'package.json': { ...PACKAGE_JSON, resolutions: { 'a/@s/b': '2.0.0' } } }])(
    'follows a range that "resolutions" replaced',
    async (files) => {
      const { graph, gaps } = await read(YARN_BERRY.replace('"@s/b@npm:^2.0.0":', '"@s/b@npm:2.0.0":'), files);
      expect([graph['a@1.0.0'][2], gaps]).toEqual(['@s/b@2.0.0', []]);
    },
  );

  it('tells git, folders and tarballs from the registry', async () => {
    const entries = [
      'g@https://git.example/g.git#commit=abc',
      'own@portal:../own::locator=w%40workspace%3Apackages%2Fw',
      'out@link:../out::locator=app%40workspace%3A.',
      'v@file:./v.tgz#./v.tgz::hash=1&locator=app%40workspace%3A.',
      'x@unheard:of',
    ].map((each) => `"${each}":\n  version: 1.0.0\n  resolution: "${each}"\n`);
    const { field, keys, unresolved } = await read(YARN_BERRY + entries.join(''));
    expect([keys.length, field((each) => each.origin)['v@1.0.0']]).toEqual([5, 'tarball']);
    expect(unresolved).toEqual(['g not-from-registry', 'out not-from-registry', 'x invalid']);
  });

  it('is incomplete when cut off before the root workspace', async () => {
    expect((await read(YARN_BERRY.split('"app@')[0])).gaps).toEqual([expect.stringContaining('root workspace')]);
  });
});
