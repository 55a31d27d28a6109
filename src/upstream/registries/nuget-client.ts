import { declaredLicense } from '../../core/licenses/declared-license.js';
import { licenseOfUrl } from '../../core/licenses/license-url.js';
import { normalizeNugetVersion, nugetVersions } from '../../core/ecosystems/nuget/version.js';
import type { DependencyGroup } from '../../core/model/package-registry.js';
import { NugetRegistrations } from './nuget-registrations.js';
import {
  latestOf,
  type PackageRecord,
  packageRecord,
  type RegistryClient,
  type ReleaseSet,
  type VersionFacts,
} from './package-record.js';
import { type JsonObject, objectOf, objectsOf, type RegistryConnection, textOf } from './registry-json.js';

const ANY_VERSION = '(, )';
const REASONS = new Map([
  ['legacy', 'It is no longer maintained.'],
  ['criticalbugs', 'It has critical bugs.'],
]);

export class NugetClient implements RegistryClient {
  private readonly registrations: NugetRegistrations;

  constructor(connection: RegistryConnection) {
    this.registrations = new NugetRegistrations(connection);
  }

  versionKey(version: string): string | undefined {
    return normalizeNugetVersion(version)?.toLowerCase();
  }

  async fetchPackage(name: string, signal: AbortSignal): Promise<PackageRecord | null> {
    const entries = await this.registrations.entries(name, signal, (entry) => ({
      version: normalizeNugetVersion(textOf(entry.version) ?? ''),
      dependencyGroups: dependencyGroupsOf(entry),
      listed: isListed(entry),
      facts: { license: licenseOf(entry), deprecated: deprecationOf(entry) },
    }));

    const versions = new Map<string, VersionFacts>();
    const candidates: string[] = [];
    for (const { version, listed, facts } of entries) {
      if (!version) continue;
      versions.set(version.toLowerCase(), facts);
      if (listed) candidates.push(version);
    }
    if (versions.size === 0) return null;
    return { ...packageRecord(latestOf(nugetVersions, candidates), versions), releases: releaseSets(entries) };
  }
}

/** Feeds that omit `listed` mark an unlisted version by a publication date in 1900. */
function isListed({ listed, published }: JsonObject): boolean {
  return typeof listed === 'boolean' ? listed : !textOf(published)?.startsWith('1900-');
}

function licenseOf({ licenseExpression, licenseUrl }: JsonObject): string | null {
  const url = textOf(licenseUrl);
  return declaredLicense(textOf(licenseExpression)) ?? (url ? licenseOfUrl(url) : null);
}

function deprecationOf(entry: JsonObject): string | null {
  const deprecation = objectOf(entry.deprecation);
  if (!deprecation) return null;
  const reasons = [deprecation.reasons]
    .flat()
    .flatMap((reason) => REASONS.get(textOf(reason)?.toLowerCase() ?? '') ?? []);
  const message = textOf(deprecation.message) ?? ['Deprecated.', ...reasons].join(' ');
  const alternative = textOf(objectOf(deprecation.alternatePackage)?.id);
  return alternative ? `${message} Use ${alternative} instead.` : message;
}

/**
 * A dependency without an id is kept, so that it is reported as invalid and not lost.
 * https://learn.microsoft.com/nuget/api/registration-base-url-resource#package-dependency-group
 */
function dependencyGroupsOf(entry: JsonObject): DependencyGroup[] {
  return objectsOf(entry.dependencyGroups).map((group) => ({
    framework: textOf(group.targetFramework) ?? '',
    dependencies: objectsOf(group.dependencies).map(({ id, range }) => ({
      id: textOf(id) ?? '',
      range: textOf(range) ?? ANY_VERSION,
    })),
  }));
}

function releaseSets(
  entries: readonly { readonly version?: string; readonly dependencyGroups: readonly DependencyGroup[] }[],
): ReleaseSet[] {
  const sets = new Map<string, ReleaseSet & { versions: string[] }>();
  for (const { version, dependencyGroups } of entries) {
    if (!version) continue;
    const key = JSON.stringify(dependencyGroups);
    const set = sets.get(key) ?? { versions: [], dependencyGroups };
    sets.set(key, set);
    set.versions.push(version);
  }
  return [...sets.values()];
}
