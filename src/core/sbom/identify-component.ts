import { PackageURL } from 'packageurl-js';
import semver from 'semver';
import type { Unresolved, UnresolvedReason } from '../model/audit-result.js';
import { ECOSYSTEMS, type PackageRef } from '../model/ecosystem.js';
import { exactVersion, isPackageName, MAX_RANGE_LENGTH } from '../ecosystems/npm/specifier.js';
import { normalizeNugetVersion } from '../ecosystems/nuget/version.js';
import type { ListedComponent } from './listing.js';

const NUGET_NAME = /^[\p{L}\p{M}\p{Nd}_.-]{1,128}$/u;
const NUGET_RANGE = /^[[(<>=]|\*/;

/** The package that a component's purl names, or why it cannot be checked. A name alone is of no ecosystem. */
export function identifyComponent(component: ListedComponent): PackageRef | Unresolved {
  // Qualifiers can hold addresses with credentials, and a malformed one should not cost the package.
  const purl = component.purl.replace(/[?#].*/s, '');
  const unchecked = (reason: UnresolvedReason, requested: string, id = component.name): Unresolved => ({
    id: id || purl || component.ref || '(unnamed)',
    requested,
    reason,
  });
  if (purl === '') return unchecked('unsupported', component.version);
  const [type, namespace, lastName, purlVersion] = partsOf(purl);
  if (!type || !lastName) return unchecked('invalid', purl);
  const ecosystem = ECOSYSTEMS.find((each) => each === type.toLowerCase());
  if (!ecosystem) return unchecked('unsupported', purl);

  const scope = ecosystem === 'npm' && namespace && !namespace.startsWith('@') ? `@${namespace}` : namespace;
  const inPurl = scope ? `${scope}/${lastName}` : lastName;
  // Many generators lower the case of a purl, though `JSONStream` and `jsonstream` are two packages.
  const name = component.name.toLowerCase() === inPurl ? component.name : inPurl;
  if (!(ecosystem === 'npm' ? isPackageName(name) : NUGET_NAME.test(name))) return unchecked('invalid', purl);

  const written = purlVersion || component.version;
  if (written === '') return unchecked('no-version', '', name);
  const version = ecosystem === 'npm' ? exactVersion(written) : normalizeNugetVersion(written);
  if (version !== undefined) return { ecosystem, name, version };
  const isRange =
    ecosystem === 'npm' ? written.length <= MAX_RANGE_LENGTH && semver.validRange(written) : NUGET_RANGE.test(written);
  return unchecked(isRange ? 'not-pinned' : 'invalid', written, name);
}

/** `fromString` would lower the case of npm names. */
function partsOf(purl: string): (string | undefined)[] {
  try {
    const [type, namespace, name, version] = PackageURL.parseString(purl);
    return [type, namespace, name, version];
  } catch {
    return [];
  }
}
