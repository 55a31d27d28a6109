import { failure, packagesOf, warningsOf } from '../../../../test/support/core-audit.js';
import { auditTree, messageOf, reportOf } from '../../../../test/support/core-tree.js';

const auditLibraries = (defaultProvider, ...libraries) =>
  auditTree({
    'libman.json': {
      defaultProvider,
      libraries: libraries.map((each) => (typeof each === 'string' ? { library: each } : each)),
    },
  });

it('checks the libraries of unpkg and jsDelivr as npm packages', async () => {
  const result = await auditLibraries('unpkg', 'lodash@4.17.11', { library: '@a/b@1.0.0', provider: 'jsDelivr' });
  expect(packagesOf(result)).toEqual(['@a/b@1.0.0', 'lodash@4.17.11']);
  expect(reportOf(result, 'lodash')).toMatchObject({ ecosystem: 'npm', direct: true, sources: [{ line: 4 }] });
  expect(result).toMatchObject({ complete: true, warnings: [] });
});

it.each(['jquery@latest', 'jquery@3', 'jquery', '@a/b'])('is incomplete with %s', async (library) => {
  expect(await auditLibraries('unpkg', library)).toMatchObject({
    complete: false,
    unresolved: [{ reason: 'not-pinned' }],
  });
});

it('names files and GitHub repositories, which no advisory describes', async () => {
  const file = (library) => ({ library, provider: 'filesystem' });
  const result = await auditLibraries(
    'jsdelivr',
    'octo/ui@1.0.0',
    file('../lib/'),
    file('https://unpkg.com/a@1.0.0/a.js'),
  );
  expect(packagesOf(result)).toEqual(['a@1.0.0']);
  expect(result.unresolved.map(({ id }) => id)).toEqual(['../lib/', 'octo/ui']);
  expect(result.complete).toBe(true);
});

it("checks cdnjs's copies of well-known packages under their npm names", async () => {
  const result = await auditLibraries('cdnjs', 'twitter-bootstrap@4.0.0', 'jquery@3.4.1', 'popper.js@2.9.0');
  expect(packagesOf(result)).toEqual(['@popperjs/core@2.9.0', 'bootstrap@4.0.0', 'jquery@3.4.1']);
  expect(warningsOf(result)).toEqual(['cdnjs-libraries']);
  expect(result.complete).toBe(true);
});

it.each([
  ['cdnjs', 'limonte-sweetalert2@11.0.0', 'sweetalert2@11.0.0'],
  ['cdnjs', 'Chart.js@2.9.3', 'chart.js@2.9.3'],
  ['cdnjs', 'bootbox.js@6.0.0', 'bootbox@6.0.0'],
  ['jsdelivr', 'twbs/Bootstrap@v4.0.0', 'bootstrap@4.0.0'],
  ['filesystem', 'https://cdnjs.cloudflare.com/ajax/libs/lodash.js/4.17.11/lodash.js', 'lodash@4.17.11'],
])('knows the npm package behind %s %s', async (provider, library, expected) => {
  const result = await auditLibraries(provider, library);
  expect([packagesOf(result), result.complete]).toEqual([[expected], true]);
});

it('takes no other library of cdnjs for its namesake on npm', async () => {
  const result = await auditLibraries('cdnjs', 'slider@1.0.0');
  expect(result).toMatchObject({ complete: false, packageCount: 0 });
  expect(messageOf(result, 'library-not-identified')).toMatch(/slider@1.0.0.*jsdelivr/);
});

it('allows comments and any letter case, and refuses another shape', async () => {
  const content = '// Restored on build.\n{ "Libraries": [{ "Provider": "unpkg", "Library": "a@1.0.0" },] }';
  expect(packagesOf(await auditTree({ 'libman.json': content }))).toEqual(['a@1.0.0']);
  await expect(auditTree({ 'libman.json': {} })).rejects.toMatchObject(failure('invalid', /"libraries" is not a list/));
});
