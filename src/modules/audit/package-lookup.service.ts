import { Injectable } from '@nestjs/common';
import { DEFINITIONS } from '../../core/ecosystems/index.js';
import { UNKNOWN, type Warning } from '../../core/model/audit-result.js';
import type { Ecosystem, Typosquat } from '../../core/model/ecosystem.js';
import { ECOSYSTEMS, findTyposquat } from '../../core/ecosystems/lookup.js';
import { Failure } from '../../core/model/errors.js';
import type { Lookup } from '../../core/model/package-registry.js';
import { AdvisoryCatalog } from '../advisories/advisory-catalog.js';
import { Registries } from '../registries/registries.js';
import type { PackageLookupDto } from './package-lookup.dto.js';

/** What npm publishes in place of a package that it has taken down. */
const PLACEHOLDER_VERSION = /^0\.0\.\d+-security(\.\d+)?$/;
const ASK_FOR_VERSION = 'Give ?version= to check one version against the advisories.';

@Injectable()
export class PackageLookup {
  constructor(
    private readonly registries: Registries,
    private readonly catalog: AdvisoryCatalog,
  ) {}

  async describe(
    organizationId: string,
    ecosystemText: string,
    name: string,
    requested: string | undefined,
  ): Promise<PackageLookupDto> {
    const ecosystem = validate(ecosystemText, name, requested);
    const registry = this.registries.forAudit({ organizationId });
    const ask = async (version: string): Promise<Lookup> =>
      (await registry.lookUp([{ ecosystem, name, version }]))[0] ?? { status: 'no-registry' };

    let lookup = await ask(requested ?? '');
    const version = requested ?? (lookup.status === 'found' ? lookup.facts.latestVersion : null);
    if (version !== null && requested === undefined) lookup = await ask(version);

    const advisories = this.catalog.snapshot();
    const matched = version === null ? [] : advisories.match({ ecosystem, name, version });
    // Of a package that was taken down, the registry no longer names the versions that the records list.
    const isGone = requested === undefined && (version === null || PLACEHOLDER_VERSION.test(version));
    const malware = isGone ? advisories.malwareNamed(ecosystem, name) : [];
    const vulnerabilities = [...malware.filter(({ id }) => !matched.some((each) => each.id === id)), ...matched];
    const typosquat = findTyposquat(ecosystem, name);
    if (vulnerabilities.length === 0) refuseIfUnknown(lookup, name, version, typosquat);

    const facts = lookup.status === 'found' ? lookup.facts : undefined;
    const gaps = advisories.gaps(ecosystem, version === null ? [] : [{ ecosystem, name, version }]);
    const warnings = [...gaps, ...registryWarnings(lookup, version)];
    return {
      ecosystem,
      name,
      version,
      versionExists: lookup.status === 'not-found' ? false : version === null ? null : (facts?.versionExists ?? null),
      latestVersion: facts?.latestVersion ?? UNKNOWN,
      license: facts?.license ?? UNKNOWN,
      deprecated: facts?.deprecated ?? null,
      vulnerabilities,
      typosquatWarning: typosquat ? { similarTo: typosquat.similarTo, reason: typosquat.reason } : null,
      complete: warnings.length === 0,
      warnings,
      advisories: advisories.status,
    };
  }
}

function validate(ecosystemText: string, name: string, version: string | undefined): Ecosystem {
  const ecosystem = ECOSYSTEMS.find((known) => known === ecosystemText.toLowerCase());
  if (!ecosystem) throw new Failure('invalid', `The ecosystem must be one of ${ECOSYSTEMS.join(', ')}.`);
  if (!DEFINITIONS[ecosystem].isPackageName(name))
    throw new Failure('invalid', `The name is not a valid ${ecosystem} package name.`);
  if (version !== undefined && !DEFINITIONS[ecosystem].versions.parse(version)) {
    throw new Failure('invalid', `version must be one exact ${ecosystem} version, not a range or a tag.`);
  }
  return ecosystem;
}

function refuseIfUnknown(lookup: Lookup, name: string, version: string | null, typosquat: Typosquat | undefined): void {
  const hints = [
    ...(typosquat ? [`The name resembles ${typosquat.similarTo}.`] : []),
    ...(version === null ? [ASK_FOR_VERSION] : []),
  ];
  if (lookup.status === 'not-found') {
    throw new Failure('not-found', [`The registry has no package ${name}.`, ...hints].join(' '), 'package_not_found');
  }
  if (lookup.status !== 'found' && version === null) {
    const cause = lookup.status === 'unavailable' ? lookup.reason : 'No registry is set for this package.';
    throw new Failure('bad-upstream', [cause, ...hints].join(' '), 'registry_unavailable');
  }
}

function registryWarnings(lookup: Lookup, version: string | null): Warning[] {
  const warning = (code: string, message: string): Warning[] => [{ code, message }];
  const missing = 'The latest version, licence and deprecation are unknown.';
  switch (lookup.status) {
    case 'unavailable':
      return warning('registry-unavailable', `${lookup.reason} ${missing} Ask again shortly.`);
    case 'no-registry':
      return warning('no-registry', `No registry is set for this package. ${missing} See docs/registries.md.`);
    case 'not-found':
      return warning('package-not-found', 'The registry does not have this package; it may have been taken down.');
    case 'found':
      if (version === null) return warning('version-not-found', `Every version is unlisted. ${ASK_FOR_VERSION}`);
      if (PLACEHOLDER_VERSION.test(lookup.facts.latestVersion ?? '')) {
        return warning(
          'package-withdrawn',
          'The registry has taken this package down, often for malware. Do not add it.',
        );
      }
      if (lookup.facts.versionExists) return [];
      return warning('version-not-found', 'The registry does not have this version; check its spelling.');
  }
}
