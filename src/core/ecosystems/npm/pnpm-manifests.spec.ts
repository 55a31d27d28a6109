import { packagesOf, runAudit, tableSources, warningsOf } from '../../../../test/support/core-audit.js';
import { FILE_RULES } from '../../audit/parse-manifest.js';

const LOCK = `lockfileVersion: '9.0'
importers:
  .:
    dependencies:
      a: { specifier: 1.0.0, version: 1.0.0 }
packages:
  a@1.0.0: { resolution: { integrity: sha512-AA== } }
snapshots:
  a@1.0.0: {}
`;
const auditTree = (files) =>
  runAudit({ manifests: Object.entries(files).map(([path, content]) => ({ path, content })) }, tableSources());

describe.each([
  ['package.yaml', (version) => `name: shop\r\ndependencies: # pinned\r\n  a: ${version}\r\n`],
  ['package.json5', (version) => `// The shop\n{ name: 'shop', dependencies: { a: '${version}', } }`],
])('%s', (name, asking) => {
  it('is incomplete without a lockfile, and names the command that writes one', async () => {
    const result = await auditTree({ [name]: asking('1.0.0') });
    expect([packagesOf(result), result.complete]).toEqual([['a@1.0.0'], false]);
    expect(result.warnings).toContainEqual(expect.objectContaining({ message: expect.stringMatching(/pnpm install/) }));
  });

  it('is covered by the pnpm lockfile that agrees with it', async () => {
    const result = await auditTree({ [name]: asking('1.0.0'), 'pnpm-lock.yaml': LOCK });
    expect([packagesOf(result), result.complete]).toEqual([['a@1.0.0'], true]);
  });

  it('shows that a lockfile is out of date', async () => {
    const result = await auditTree({ [name]: asking('2.0.0'), 'pnpm-lock.yaml': LOCK });
    expect([warningsOf(result), result.complete]).toEqual([expect.arrayContaining(['lockfile-out-of-date']), false]);
  });

  it("is not covered by another package manager's lockfile", async () => {
    const lock = JSON.stringify({ lockfileVersion: 3, packages: { '': {} } });
    const result = await auditTree({ [name]: asking('1.0.0'), 'package-lock.json': lock });
    expect([packagesOf(result), result.complete]).toEqual([['a@1.0.0'], false]);
  });
});

it('names the line of a syntax error in a package.json5', async () => {
  await expect(auditTree({ 'package.json5': '{\n  name: }' })).rejects.toThrow(/not valid JSON5.* at line 2/);
});

it.each([
  ['dependencies:\n  a: 1.0.0\n', true],
  ['name: shop\rdependencies:\r  a: 1.0.0\r', true],
  ['name: shop\ndevDependencies: { a: 1.0.0 }\n', true],
  ['name: shop\ndependencies:\n- base >= 4\n', false],
  ['dependencies:\n  base: ">= 4"\nlibrary:\n  source-dirs: src\n', false],
  ['kind: Package\nspec:\n  dependencies:\n    a: 1\n', false],
])('keeps a package.yaml of %j: %s', (content, isKept) => {
  expect(FILE_RULES.keeps({ path: 'app/package.yaml', content })).toBe(isKept);
});
