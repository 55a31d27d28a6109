import { failure, lockfile, packagesOf, warningsOf } from '../../../test/support/core-audit.js';
import { auditManifests, auditTree, messageOf, searchTree } from '../../../test/support/core-tree.js';

const LOCK = { 'web/package-lock.json': lockfile({ a: { version: '1.0.0' } }) };
const SBOM = { bomFormat: 'CycloneDX', components: [{ purl: 'pkg:npm/stale@1.0.0' }] };
const unopened = () => {
  throw new Error('The file was opened.');
};
const scan = async (files) => auditManifests((await searchTree(files)).files);

it("names other ecosystems' files and SBOMs in one warning each, and opens none", async () => {
  const names = ['native/Cargo.lock', 'GO.SUM', 'node_modules/x/pom.xml', 'bom.xml', 'out/app.spdx.json', 'sbom.md'];
  const result = await scan({ ...LOCK, ...Object.fromEntries(names.map((path) => [path, unopened])) });
  expect(warningsOf(result)).toEqual(['other-ecosystems', 'sbom-not-audited']);
  expect(messageOf(result, 'other-ecosystems')).toContain(': GO.SUM, native/Cargo.lock.');
  expect(messageOf(result, 'sbom-not-audited')).toContain(': bom.xml, out/app.spdx.json.');
  expect(result).toMatchObject({ complete: true, packageCount: 1 });
});

it('names every kind of file, however many there are of one', async () => {
  const poms = Array.from({ length: 2100 }, (_, n) => [`java/${n}/pom.xml`, unopened]);
  const result = await scan({ ...LOCK, ...Object.fromEntries(poms), 'z/Gemfile.lock': unopened });
  expect(messageOf(result, 'other-ecosystems')).toMatch(/z\/Gemfile.lock.* and more\./);
});

it('audits the SBOMs of a folder that has no manifest', async () => {
  const result = await scan({ 'app.cdx.json': SBOM, 'go.mod': unopened });
  expect(packagesOf(result)).toEqual(['stale@1.0.0']);
  expect(warningsOf(result)).toEqual(['other-ecosystems']);
});

it('audits an SBOM that was sent, and does not pass over an empty one', async () => {
  const result = await auditTree({ ...LOCK, 'bom.json': SBOM, 'Cargo.lock': 'version = 3' });
  expect(result).toMatchObject({ complete: true, packageCount: 2, warnings: [{ code: 'other-ecosystems' }] });
  expect((await auditTree({ ...LOCK, 'app.cdx.json': '' })).complete).toBe(false);
});

it("refuses another ecosystem's file that is sent alone", async () => {
  const refusal = failure('invalid', /Cargo.lock is not a supported manifest/);
  await expect(auditTree({ 'Cargo.lock': 'version = 3' })).rejects.toMatchObject(refusal);
});
