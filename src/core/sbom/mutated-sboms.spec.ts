import fc from 'fast-check';
import { jsonText, tableSources, runAuditWithInventory } from '../../../test/support/core-audit.js';
import { cycloneDxFaults } from '../../../test/support/cyclonedx-schema.js';
import { cycloneDx, library, spdx, spdxPackage } from '../../../test/support/sbom-samples.js';
import { Failure } from '../model/errors.js';
import { SBOM_FORMATS, writeSbom } from './write-sbom.js';

const HEX = 'a'.repeat(40);
const SEEDS = {
  CycloneDX: cycloneDx(
    [
      library('a', '1.0.0', { hashes: [{ alg: 'SHA-1', content: HEX }], licenses: [{ license: { id: 'MIT' } }] }),
      library('B', '2.0', { purl: 'pkg:nuget/B', components: [library('@s/c', '1.0.0', { scope: 'excluded' })] }),
    ],
    { dependencies: [{ ref: 'app', dependsOn: ['a'] }], compositions: [{ aggregate: 'complete' }] },
  ),
  SPDX: spdx(
    [
      spdxPackage('a', '1.0.0', {
        checksums: [{ algorithm: 'SHA1', checksumValue: HEX }],
        licenseDeclared: 'LicenseRef-x',
      }),
    ],
    ['a DEV_DEPENDENCY_OF app'],
    { hasExtractedLicensingInfos: [{ licenseId: 'LicenseRef-x', name: 'Terms' }] },
  ),
};
const STAMP = { name: 'app', createdAt: new Date(0), serial: '3e671687-395b-41f5-a30f-a58921a69b79', toolVersion: '1' };
const fragment = fc.constantFrom(
  ...'{}[]",:/\\@%?#*\0\n\uD800',
  '',
  '__proto__',
  '\\ud800',
  'pkg:npm/',
  ' OR ',
  '%ED%A0%80',
);

const read = (content) => runAuditWithInventory({ filename: 'bom.json', content }, tableSources());
const purlsOf = ({ result }) => result.reports.map(({ purl }) => purl);

/** Whatever is read must also be written validly, and read back to no less. */
async function expectRoundTripOrFailure(content) {
  const first = await read(content).catch((error) => {
    if (!(error instanceof Failure)) throw error;
    expect(error.message).toContain('bom.json');
  });
  if (!first) return;
  if (first.result.packageCount === 0) expect(first.result.warnings).not.toEqual([]);
  for (const format of SBOM_FORMATS) {
    const document = writeSbom(format, { ...STAMP, ...first });
    if (format === 'cyclonedx') expect(cycloneDxFaults(document)).toEqual([]);
    const second = await read(jsonText(document));
    expect([purlsOf(second), second.result.complete]).toEqual([purlsOf(first), first.result.complete]);
  }
}

describe.each(Object.entries(SEEDS))('%s', (_, seed) => {
  const text = JSON.stringify(seed);

  it('survives edits to its text', async () => {
    const edit = (at, removed, added) => expectRoundTripOrFailure(text.slice(0, at) + added + text.slice(at + removed));
    await fc.assert(fc.asyncProperty(fc.noBias(fc.nat(text.length)), fc.nat(4), fragment, edit), {
      seed: 1,
      numRuns: 500,
    });
  });

  it('survives any value at any place', async () => {
    const slotsOf = (value) =>
      typeof value === 'object'
        ? Object.entries(value).flatMap(([key, inner]) => [[value, key], ...slotsOf(inner)])
        : [];
    const values = fc.oneof(fc.string({ unit: fragment, maxLength: 3 }), fc.jsonValue({ maxDepth: 2 }));
    const replace = (at, value) => {
      const document = JSON.parse(text);
      const [parent, key] = slotsOf(document)[at];
      parent[key] = value;
      return expectRoundTripOrFailure(jsonText(document));
    };
    await fc.assert(fc.asyncProperty(fc.noBias(fc.nat(slotsOf(seed).length - 1)), values, replace), {
      seed: 1,
      numRuns: 500,
    });
  });
});
