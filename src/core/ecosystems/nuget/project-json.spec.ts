import { audit, packagesOf } from '../../../../test/support/core-audit.js';
import { FILE_RULES } from '../../audit/parse-manifest.js';

it('checks the direct dependencies of every framework, and is incomplete', async () => {
  const result = await audit('project.json', {
    dependencies: { A: '1.0', B: { version: '2.0.0', type: 'build' }, Own: { target: 'project' } },
    frameworks: { net46: { dependencies: { C: '[3.0, 4.0)' } }, 'netstandard1.6': {} },
  });
  expect(packagesOf(result)).toEqual(['A@1.0.0', 'B@2.0.0', 'C@3.0.0']);
  expect(result.complete).toBe(false);
  expect(result.warnings).toContainEqual(expect.objectContaining({ code: 'direct-only' }));
});

it("leaves out Nx's project.json", () => {
  const content = '{ "name": "shop", "targets": { "test": { "options": { "frameworks": ["jasmine"] } } } }';
  expect(FILE_RULES.keeps({ path: 'apps/shop/project.json', content })).toBe(false);
});
