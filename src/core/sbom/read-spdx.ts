// https://spdx.github.io/spdx-spec/v2.3/
import { declaredLicense } from '../licenses/declared-license.js';
import { MAX_EXPRESSION_LENGTH } from '../licenses/license-expression.js';
import type { JsonObject } from '../model/read-json.js';
import { listOf, objectsIn, requireObjects, textOf } from './listing.js';
import type { ListedComponent, ListedEdge, Listing, Refuse } from './listing.js';
import { fromComment, PROPERTY, valuesOf } from './properties.js';

const NO_ASSERTION = 'NOASSERTION';
const REQUIRES = /^(?:DEPENDS_ON|HAS_PREREQUISITE|STATIC_LINK|DYNAMIC_LINK)$/;
const REQUIRED_BY = /^(?:(?:[A-Z]+_)?DEPENDENCY_OF|[A-Z]+_TOOL_OF|PREREQUISITE_FOR)$/;
const FOR_DEVELOPMENT = /^(?:DEV|TEST|BUILD)_/;
const MAX_LICENSE_NAME_LENGTH = 200;

export function readSpdx(document: JsonObject, refuse: Refuse): Listing {
  if (document.packages == null) throw refuse('it has no "packages"');
  const subjects = new Set(listOf(document.documentDescribes).map(textOf));
  const edges: ListedEdge[] = [];
  let declaresIncomplete = false;
  for (const relationship of requireObjects(document, 'relationships', refuse)) {
    const [left, right] = [textOf(relationship.spdxElementId), textOf(relationship.relatedSpdxElement)];
    const type = textOf(relationship.relationshipType);
    if (type === 'DESCRIBES') subjects.add(right);
    else if (type === 'DESCRIBED_BY') subjects.add(left);
    else if (REQUIRES.test(type)) edges.push({ from: left, to: right });
    else if (REQUIRED_BY.test(type)) edges.push({ from: right, to: left, dev: FOR_DEVELOPMENT.test(type) });
    else if (type === 'CONTAINS') declaresIncomplete ||= isUnseen(right);
  }
  declaresIncomplete ||= edges.some(({ to }) => isUnseen(to));

  const licenseNames = new Map(
    objectsIn(document.hasExtractedLicensingInfos).map(({ licenseId, name }) => [textOf(licenseId), stated(name)]),
  );
  return {
    components: requireObjects(document, 'packages', refuse).map((each) => componentOf(each, subjects, licenseNames)),
    edges: edges.some(({ to }) => !isUnseen(to)) ? edges : undefined,
    declaresIncomplete,
    properties: fromComment(textOf(document.comment)),
  };
}

/** NOASSERTION is how SPDX says that there may be more (clause 11.1), and what another document holds is not read. */
const isUnseen = (ref: string): boolean => ref === NO_ASSERTION || ref.startsWith('DocumentRef-');

function stated(value: unknown): string {
  const text = textOf(value);
  return text === NO_ASSERTION || text === 'NONE' ? '' : text;
}

function componentOf(
  pkg: JsonObject,
  subjects: ReadonlySet<string>,
  licenseNames: ReadonlyMap<string, string>,
): ListedComponent {
  const ref = textOf(pkg.SPDXID);
  const purls = objectsIn(pkg.externalRefs)
    .filter(({ referenceType }) => /(?:^|\/)purl$/i.test(textOf(referenceType)))
    .map(({ referenceLocator }) => textOf(referenceLocator));
  const properties = fromComment(textOf(pkg.comment));
  const [development] = valuesOf(properties, PROPERTY.development);
  const purpose = textOf(pkg.primaryPackagePurpose).toLowerCase();
  return {
    ref,
    name: textOf(pkg.name),
    version: stated(pkg.versionInfo),
    purl: purls.find((purl) => /^pkg:\/*(?:npm|nuget)\//i.test(purl)) ?? purls[0] ?? '',
    isSubject: ref !== '' && subjects.has(ref),
    kind: purpose === 'application' || purpose === 'file' ? purpose : 'other',
    dev: development === undefined ? null : development === 'true',
    license: licenseOf(stated(pkg.licenseConcluded) || stated(pkg.licenseDeclared), licenseNames),
    hashes: objectsIn(pkg.checksums).map((each) => ({
      algorithm: textOf(each.algorithm),
      hex: textOf(each.checksumValue),
    })),
    properties,
  };
}

/** The bounds keep many references to one long name from multiplying. */
function licenseOf(expression: string, names: ReadonlyMap<string, string>): string | null {
  const named = expression.replace(/LicenseRef-[\w.-]+/g, (ref) => {
    const name = expression.length <= MAX_EXPRESSION_LENGTH ? names.get(ref) : undefined;
    return name && name.length <= MAX_LICENSE_NAME_LENGTH ? name : ref;
  });
  return declaredLicense(named);
}
