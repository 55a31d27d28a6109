import { audit, fieldOf } from '../../../../test/support/core-audit.js';

it.each([
  [{ suppressParent: 'All' }, false],
  [{ suppressParent: 'All', include: 'Compile, Runtime, Build' }, false],
  [{ suppressParent: 'All', include: 'Runtime, Build, Analyzers' }, true],
  [{ suppressParent: 'All', include: 'None' }, true],
  [{ include: 'Build' }, false],
])('counts the reference %j as dev only if it cannot ship: %s', async (A, dev) => {
  const result = await audit('project.assets.json', {
    version: 3,
    targets: { 'net8.0': { 'A/1.0.0': { type: 'package' } } },
    projectFileDependencyGroups: { 'net8.0': ['A >= 1.0.0'] },
    project: { frameworks: { 'net8.0': { dependencies: { A } } } },
  });
  expect(fieldOf(result, 'dev')).toEqual({ A: dev });
});
