import type { SourceFile } from '../model/audit-request.js';
import { Failure } from '../model/errors.js';
import { excerpt } from '../model/excerpt.js';
import { shapeFailure } from '../model/file-failures.js';
import type { ManifestParser, ParsedManifest } from '../model/manifest.js';
import { isJsonObject, readJson } from '../model/read-json.js';
import { readXml } from '../model/read-xml.js';
import { cycloneDxFromXml } from './cyclonedx-xml.js';
import { textOf, type Refuse } from './listing.js';
import { readCycloneDx } from './read-cyclonedx.js';
import { readSpdx } from './read-spdx.js';

/** A leading comment or code fence is accepted here, so that the error names it. */
const JSON_START = /^\s*[{[/`]/;
const JSON_MARK = /"bomFormat"\s*:\s*"CycloneDX"|"spdxVersion"\s*:\s*"/i;
const USUAL_NAME = /\.(?:cdx|spdx)\.json$|\.cdx\.xml$/i;
const XML_START = /^\s*</;
const XML_MARK = /xmlns(?::\w{1,40})?\s{0,9}=\s{0,9}["']https?:\/\/cyclonedx\.org\/schema\/bom/;

/** The mark of each unsupported form appears within this many characters. */
const HEAD_LENGTH = 4096;
const OTHER_FORMS: readonly (readonly [form: string, mark: RegExp])[] = [
  ['SPDX XML', /^\s*<[^]*(?:spdx\.org\/rdf\/terms|<spdxVersion>)/],
  ['SPDX tag-value', /^SPDXVersion:[ \t]*SPDX-/m],
  ['SPDX YAML', /^(?:spdxVersion|SPDXID):[ \t]*["']?SPDX/m],
  ['SPDX 3', /^\s*\{[^]*"@context"\s*:[\s[]*"https:\/\/spdx\.org\/rdf\/3/],
];

const isCycloneDxXml = ({ content }: SourceFile): boolean => XML_START.test(content) && XML_MARK.test(content);

function otherFormOf({ content }: SourceFile): string | undefined {
  const head = content.slice(0, HEAD_LENGTH);
  return OTHER_FORMS.find(([, mark]) => mark.test(head))?.[0];
}

/** An SBOM has no fixed name, so a file that is sent is recognised by its content. For walks, see unaudited-files.ts. */
export const sbomParser: ManifestParser = {
  files: [],
  label: 'a CycloneDX or SPDX document',
  recognizes: (file) =>
    USUAL_NAME.test(file.path) ||
    (JSON_START.test(file.content) && JSON_MARK.test(file.content)) ||
    isCycloneDxXml(file) ||
    otherFormOf(file) !== undefined,
  extract,
};

async function extract(file: SourceFile): Promise<ParsedManifest> {
  const form = isCycloneDxXml(file) ? undefined : otherFormOf(file);
  if (form) {
    throw new Failure('invalid', `${file.path} is ${form}, which is not read; export it as CycloneDX or SPDX 2 JSON.`);
  }
  const refuseAs =
    (expected: string): Refuse =>
    (cause) =>
      shapeFailure(file, expected, cause);
  // The purl library is slow to load, and a scan that reads no SBOM does not need it.
  const { listingToManifest } = await import('./listing-to-manifest.js');
  if (XML_START.test(file.content)) {
    const bom = readXml(file);
    const refuse = refuseAs('a CycloneDX SBOM');
    if (bom.name !== 'bom') throw refuse(`its root element is <${excerpt(bom.name)}>, not <bom>`);
    return listingToManifest(readCycloneDx(cycloneDxFromXml(bom), refuse), file);
  }
  const root = readJson(file);
  // GitHub's API wraps a document in `sbom`, and an in-toto attestation in `predicate`.
  const candidates = isJsonObject(root) ? [root, root.sbom, root.predicate].filter(isJsonObject) : [];
  for (const document of candidates) {
    if (textOf(document.bomFormat).toLowerCase() === 'cyclonedx') {
      return listingToManifest(readCycloneDx(document, refuseAs('a CycloneDX SBOM')), file);
    }
    if (/^SPDX-2\./i.test(textOf(document.spdxVersion))) {
      return listingToManifest(readSpdx(document, refuseAs('an SPDX SBOM')), file);
    }
  }
  throw shapeFailure(file, 'an SBOM', 'its top level has neither "bomFormat": "CycloneDX" nor an "spdxVersion" of 2');
}
