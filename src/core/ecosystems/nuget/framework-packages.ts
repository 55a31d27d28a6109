import { PACKAGE_FAMILIES } from './framework-package-table.js';
import type { Framework } from './framework.js';
import { type NugetVersion, nugetVersions } from './version.js';

const STEPS = new Map(
  PACKAGE_FAMILIES.flatMap(({ steps, ids }) => ids.split(/\s+/).map((id) => [id.toLowerCase(), steps] as const)),
);

/** Patches do not count, since the runtime is serviced along with its packages. */
function isAtMost(version: NugetVersion | undefined, limit: NugetVersion | undefined): boolean {
  return !!version && !!limit && (version.major - limit.major || version.minor - limit.minor) <= 0;
}

/**
 * Whether the target's runtime loads its own copy in place of this package's. Never so for .NET Framework, nor for
 * .NET Standard, whose libraries may end up running there.
 */
export function isFrameworkProvided(framework: Framework, id: string, version: string): boolean {
  if (framework.family !== 'netcoreapp') return false;
  const steps = STEPS.get(id.toLowerCase());
  const highest = steps?.findLast(([runtime]) => isAtMost(nugetVersions.parse(runtime), framework.version))?.[1];
  if (highest === undefined) return false;
  return isAtMost(nugetVersions.parse(version), highest === 'own' ? framework.version : nugetVersions.parse(highest));
}
