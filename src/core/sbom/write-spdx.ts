// https://spdx.github.io/spdx-spec/v2.3/
import type { JsonObject } from '../model/read-json.js';
import { inventoryGaps, sbomPackagesOf, type SbomPackage, type SbomInput } from './sbom-input.js';
import { PROPERTY, property, toComment } from './properties.js';
import { LICENSE_LIST_VERSION, SpdxLicenses } from './sbom-licenses.js';

const DOCUMENT_ID = 'SPDXRef-DOCUMENT';
const PROJECT_ID = 'SPDXRef-Project';
const NO_ASSERTION = 'NOASSERTION';
const NOT_ANALYSED = { downloadLocation: NO_ASSERTION, filesAnalyzed: false };

export function writeSpdx(input: SbomInput): JsonObject {
  const items = sbomPackagesOf(input);
  const gaps = toComment(inventoryGaps(input.inventory));
  const licenses = new SpdxLicenses();
  const packages = items.map((item, index) => packageOf(item, index, licenses));
  const definitions = licenses.definitions();
  return {
    spdxVersion: 'SPDX-2.3',
    dataLicense: 'CC0-1.0',
    SPDXID: DOCUMENT_ID,
    name: input.name,
    documentNamespace: `https://spdx.org/spdxdocs/lockwarden-${input.serial}`,
    creationInfo: {
      // Clause 6.9 allows no fraction of a second.
      created: input.createdAt.toISOString().replace(/\.\d+Z$/, 'Z'),
      creators: [`Tool: Lockwarden-${input.toolVersion}`],
      licenseListVersion: LICENSE_LIST_VERSION,
    },
    comment: gaps && `This list of packages is incomplete.\n${gaps}`,
    packages: [
      { SPDXID: PROJECT_ID, name: input.name, primaryPackagePurpose: 'APPLICATION', ...NOT_ANALYSED },
      ...packages,
    ],
    hasExtractedLicensingInfos: definitions.length > 0 ? definitions : undefined,
    relationships: [
      relationship(DOCUMENT_ID, 'DESCRIBES', PROJECT_ID),
      ...graphOf(items),
      // By clause 11.1, NOASSERTION means that there may be more relationships.
      ...(gaps ? [relationship(PROJECT_ID, 'DEPENDS_ON', NO_ASSERTION)] : []),
    ],
  };
}

/** An SPDX id allows few kinds of character, so only the number makes it unique. */
function idOf({ name, version }: SbomPackage, index: number): string {
  return `SPDXRef-Package-${index + 1}-${name}-${version}`.replace(/[^a-z\d.]+/gi, '-');
}

function packageOf(item: SbomPackage, index: number, licenses: SpdxLicenses): JsonObject {
  const { name, version, purl, dev, license, hashes, properties } = item;
  const checksums = hashes.map(({ algorithm, hex }) => ({ algorithm, checksumValue: hex }));
  return {
    SPDXID: idOf(item, index),
    name,
    versionInfo: version,
    primaryPackagePurpose: 'LIBRARY',
    ...NOT_ANALYSED,
    checksums: checksums.length > 0 ? checksums : undefined,
    licenseConcluded: NO_ASSERTION,
    licenseDeclared: license === null ? NO_ASSERTION : licenses.expressionOf(license),
    externalRefs: [{ referenceCategory: 'PACKAGE-MANAGER', referenceType: 'purl', referenceLocator: purl }],
    comment: toComment([...(dev === null ? [] : [property(PROPERTY.development, dev)]), ...properties]),
  };
}

function graphOf(items: readonly SbomPackage[]): JsonObject[] {
  const ids = items.map(idOf);
  return items.flatMap(({ direct, dev, requires }, index) => {
    const id = ids[index] as string;
    const edges = (requires ?? []).map((other) => relationship(id, 'DEPENDS_ON', ids[other] as string));
    if (direct && dev) return [relationship(id, 'DEV_DEPENDENCY_OF', PROJECT_ID), ...edges];
    if (direct) return [relationship(PROJECT_ID, 'DEPENDS_ON', id), ...edges];
    // Keeps a package in the project when no known chain leads to it.
    return [relationship(PROJECT_ID, 'CONTAINS', id), ...edges];
  });
}

function relationship(spdxElementId: string, relationshipType: string, relatedSpdxElement: string): JsonObject {
  return { spdxElementId, relationshipType, relatedSpdxElement };
}
