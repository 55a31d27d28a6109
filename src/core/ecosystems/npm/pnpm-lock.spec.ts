import { failure } from '../../../../test/support/core-audit.js';
import { NPM_GRAPH, PACKAGE_JSON, PNPM_9 } from '../../../../test/support/lockfile-samples.js';
import { parsedGraph } from '../../../../test/support/parsed-graph.js';

const read = (content) => parsedGraph('pnpm-lock.yaml', content, { files: { 'package.json': PACKAGE_JSON } });
const TOOLS = `---
lockfileVersion: '9.0'
importers: {.: {packageManagerDependencies: {pnpm: {version: 11.0.0}}}}
packages: {pnpm@11.0.0: {}}
snapshots: {pnpm@11.0.0: {}}
---
`;

it.each([
  ['5.4', '/', '_@s+b@2.0.0'],
  ['6.0', '@', '(@s/b@2.0.0)'],
])('keeps scopes and drops peers in the keys of version %s', async (version, mark, peers) => {
  const { graph, gaps } = await read(`lockfileVersion: ${version}
dependencies: {a: 1.0.0${peers}}
devDependencies: {tool: /t${mark}3.0.0}
packages:
  /@s/b${mark}2.0.0: {}
  /a${mark}1.0.0${peers}: {dependencies: {'@s/b': 2.0.0}}
  /t${mark}3.0.0: {dependencies: {'@s/b': 2.0.0, u: registry.example/u${mark}4.0.0}}
  registry.example/u${mark}4.0.0: {}
`);
  expect([graph, gaps]).toEqual([NPM_GRAPH, []]);
});

it('reads the project after the document of pnpm itself', async () => {
  const { graph, gaps } = await read(TOOLS + PNPM_9);
  expect([graph, gaps]).toEqual([{ ...NPM_GRAPH, 'pnpm@11.0.0': [true, true] }, []]);
});

it('refuses the document of pnpm itself alone', async () => {
  await expect(read(TOOLS)).rejects.toMatchObject(failure('invalid', /describes no project/));
});

it('tells workspaces, git and tarballs from the registry', async () => {
  const { field, unresolved, gaps } = await parsedGraph(
    'pnpm-lock.yaml',
    `lockfileVersion: '9.0'
importers:
  apps/web:
    dependencies: {own: {version: 'link:../own'}, out: {version: 'link:../../../out'}}
packages:
  g@https://codeload.github.com/u/g/tar.gz/abc:
    {version: 1.0.0, resolution: {tarball: 'https://codeload.github.com/u/g/tar.gz/abc'}}
  d@file:libs/d: {resolution: {type: directory, directory: libs/d}}
  t@file:t.tgz: {version: 1.0.0, resolution: {tarball: 'file:t.tgz'}}
`,
  );
  expect([field((each) => each.origin), gaps]).toEqual([{ 't@1.0.0': 'tarball' }, []]);
  expect(unresolved).toEqual(['g not-from-registry', 'out not-from-registry']);
});
