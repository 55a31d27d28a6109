import semver from 'semver';
import { isJsonObject } from '../../model/read-json.js';
import { declarationsOf, specifierText } from './declarations.js';
import { findInstall, type InstallTree, type ProjectFolder } from './install-tree.js';
import type { LockGraph } from './lock-graph.js';
import { readLockEntry } from './lock-entry.js';
import { followAlias, MAX_RANGE_LENGTH } from './specifier.js';

const LENIENT = { loose: true, includePrerelease: true };

/**
 * The dependencies of a package.json that are locked as something it does not allow, so that `npm install` would
 * replace what was audited. Tags, addresses and peers say nothing certain about the locked version.
 */
export function driftedDependencies({ path, manifest }: ProjectFolder, tree: InstallTree): string[] {
  const scope = tree.scopeAt(path);
  // npm's releases differ on which section wins for a name that is in two, so either may satisfy.
  const satisfied = new Map<string, boolean>();
  for (const declared of declarationsOf(manifest)) {
    const install = declared.section === 'peerDependencies' ? undefined : findInstall(scope, declared.name);
    const locked = install && readLockEntry(install, tree);
    if (locked?.kind !== 'package') continue;
    const { name, specifier } = followAlias(declared.name, specifierText(declared.specifier).trim());
    const isRange = specifier.length <= MAX_RANGE_LENGTH && semver.validRange(specifier, LENIENT) !== null;
    const fits = !isRange || (name === locked.name && semver.satisfies(locked.version, specifier, LENIENT));
    if (!satisfied.get(declared.name)) satisfied.set(declared.name, fits);
  }
  return [...satisfied].filter(([, fits]) => !fits).map(([name]) => name);
}

/**
 * What locked packages require and the lockfile holds nowhere, as after a bad merge: npm would fetch it unaudited.
 * npm may rightly leave out what is optional or bundled, and all that an optional or unused package needs.
 */
export function lostDependencies({ installs }: InstallTree, { unmet }: LockGraph): string[] {
  if (unmet.length === 0) return [];
  const present = new Set(installs.map(({ folderName }) => folderName));
  return unmet.flatMap(({ install: { entry }, name }) => {
    if (present.has(name) || !isJsonObject(entry)) return [];
    if (entry.optional || entry.extraneous || entry.inBundle || entry.bundleDependencies) return [];
    return isJsonObject(entry.optionalDependencies) && Object.hasOwn(entry.optionalDependencies, name) ? [] : name;
  });
}
