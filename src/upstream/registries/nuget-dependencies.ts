// https://learn.microsoft.com/nuget/api/registration-base-url-resource#package-dependency-group
import type { DependencyGroup } from '../../core/model/package-registry.js';
import type { ReleaseSet } from './package-record.js';
import { type JsonObject, objectsOf, textOf } from './registry-json.js';

const ANY_VERSION = '(, )';

/** A dependency without an id is kept, so that it is reported as invalid and not lost. */
export function dependencyGroupsOf(entry: JsonObject): DependencyGroup[] {
  return objectsOf(entry.dependencyGroups).map((group) => ({
    framework: textOf(group.targetFramework) ?? '',
    dependencies: objectsOf(group.dependencies).map(({ id, range }) => ({
      id: textOf(id) ?? '',
      range: textOf(range) ?? ANY_VERSION,
    })),
  }));
}

export function releaseSets(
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
