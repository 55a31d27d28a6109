import type { SourceFile } from '../model/audit-request.js';
import { Failure } from '../model/errors.js';
import { shapeFailure } from '../model/file-failures.js';
import type { ManifestParser, ParsedManifest } from '../model/manifest.js';
import { isJsonObject, readJson } from '../model/read-json.js';
import { textOf, type Refuse } from './listing.js';
import { readCycloneDx } from './read-cyclonedx.js';
import { readSpdx } from './read-spdx.js';

/** A leading comment or code fence is accepted here, so that the error names it. */
const JSON_START = /^\s*[{[/`]/;
const JSON_MARK = /"bomFormat"\s*:\s*"CycloneDX"|"spdxVersion"\s*:\s*"/i;
const USUAL_NAME = /\.(?:cdx|spdx)\.json$/i;

/** The mark of each unsupported form appears within this many characters. */
const HEAD_LENGTH = 4096;
const OTHER_FORMS: readonly (readonly [form: string, mark: RegExp])[] = [
  ['CycloneDX XML', /^\s*<[^]*xmlns(?::\w+)?=["']https?:\/\/cyclonedx\.org\/schema\/bom/],
  ['SPDX XML', /^\s*<[^]*(?:spdx\.org\/rdf\/terms|<spdxVersion>)/],
  ['SPDX tag-value', /^SPDXVersion:[ \t]*SPDX-/m],
  ['SPDX YAML', /^(?:spdxVersion|SPDXID):[ \t]*["']?SPDX/m],
  ['SPDX 3', /^\s*\{[^]*"@context"\s*:[\s[]*"https:\/\/spdx\.org\/rdf\/3/],
];

function otherFormOf({ content }: SourceFile): string | undefined {
  const head = content.slice(0, HEAD_LENGTH);
  return OTHER_FORMS.find(([, mark]) => mark.test(head))?.[0];
}

/** An SBOM has no fixed name, so walks do not gather one, and a file that is sent is recognised by its content. */
export const sbomParser: ManifestParser = {
  files: [],
  label: 'a CycloneDX or SPDX JSON document',
  recognizes: (file) =>
    USUAL_NAME.test(file.path) ||
    (JSON_START.test(file.content) && JSON_MARK.test(file.content)) ||
    otherFormOf(file) !== undefined,
  extract,
};

async function extract(file: SourceFile): Promise<ParsedManifest> {
  const form = otherFormOf(file);
  if (form) {
    throw new Failure('invalid', `${file.path} is ${form}, which is not read; export it as CycloneDX or SPDX 2 JSON.`);
  }
  const refuseAs =
    (expected: string): Refuse =>
    (cause) =>
      shapeFailure(file, expected, cause);
  // The purl library is slow to load, and a scan that reads no SBOM does not need it.
  const { listingToManifest } = await import('./listing-to-manifest.js');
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
