import type { DependencyGroup } from '../../core/model/package-registry.js';

const MAX_TEXT = 1000;

export interface VersionFacts {
  readonly license: string | null;
  readonly deprecated: string | null;
}

/** What is kept of a package. Versions that say the same are grouped, as most of them do. */
export interface PackageRecord {
  readonly latestVersion: string | null;
  readonly groups: readonly (VersionFacts & { readonly versions: readonly string[] })[];
  /** NuGet only. */
  readonly releases?: readonly ReleaseSet[];
}

/** Versions that have the same dependencies. */
export interface ReleaseSet {
  readonly versions: readonly string[];
  readonly dependencyGroups: readonly DependencyGroup[];
}

/** Speaks one registry's protocol. */
export interface RegistryClient {
  /** The spelling under which a record lists a version; undefined when the text is not a version. */
  versionKey(version: string): string | undefined;
  /** Null when the registry has no such package. Rejects when it could not say. */
  fetchPackage(name: string, signal: AbortSignal): Promise<PackageRecord | null>;
}

export function packageRecord(
  latestVersion: string | null,
  versions: ReadonlyMap<string, VersionFacts>,
): PackageRecord {
  const groups = new Map<string, VersionFacts & { versions: string[] }>();
  for (const [version, facts] of versions) {
    const license = facts.license?.slice(0, MAX_TEXT) ?? null;
    const deprecated = facts.deprecated?.slice(0, MAX_TEXT) ?? null;
    const key = JSON.stringify([license, deprecated]);
    const group = groups.get(key) ?? { license, deprecated, versions: [] };
    groups.set(key, group);
    group.versions.push(version);
  }
  return { latestVersion, groups: [...groups.values()] };
}
