import { failure } from '../../../../test/support/core-audit.js';
import { parsedGraph } from '../../../../test/support/parsed-graph.js';

it('gives a workspace its own nested copy, and tells git and tarballs from the registry', async () => {
  const { graph, unresolved, gaps } = await parsedGraph('bun.lock', {
    lockfileVersion: 2,
    workspaces: {
      '': { devDependencies: { a: '1', g: 'github:u/g' } },
      web: { name: '@my/web', dependencies: { a: '2' } },
    },
    packages: {
      '@my/web': ['@my/web@workspace:web'],
      '@my/web/a': ['a@2.0.0', '', {}, ''],
      a: ['a@1.0.0', '', {}, ''],
      g: ['g@github:u/g#abc', { dependencies: { t: '*' } }, 'u-g-abc'],
      t: ['t@https://files.example/t-3.0.0.tgz', {}],
      bad: 7,
    },
  });
  expect(graph).toEqual({ 'a@2.0.0': [true, false], 'a@1.0.0': [true, true], 't@3.0.0': [false, true] });
  expect([unresolved, gaps]).toEqual([['g not-from-registry', 'bad invalid'], []]);
});

it('says how to turn bun.lockb into text', async () => {
  const parsing = parsedGraph('bun.lockb', '#!/usr/bin/env bun\nbun-lockfile-format-v0\n\0\0');
  await expect(parsing).rejects.toMatchObject(failure('invalid', /--save-text-lockfile/));
});
