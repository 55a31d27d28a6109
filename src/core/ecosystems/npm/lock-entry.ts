import type { UnresolvedReason } from '../../model/audit-result.js';
import type { Origin } from '../../model/manifest.js';
import { isJsonObject, type JsonObject } from '../../model/read-json.js';
import { specifierText } from './declarations.js';
import type { Install, InstallTree } from './install-tree.js';
import { exactVersion, followAlias, isOutsideProject, isPackageName, specifierKind } from './specifier.js';
import { hasRegistryFolders, isUsualTarballUrl, registryTarball, versionInFileName } from './tarball-url.js';

interface LockedPackage {
  readonly kind: 'package';
  readonly name: string;
  readonly version: string;
  readonly origin: Origin;
  readonly entry: JsonObject;
  /** Its address is that of another package or version, which is what npm would download. */
  readonly mismatched: boolean;
}

/** What one lockfile entry installs. */
export type Locked =
  | LockedPackage
  | { readonly kind: 'unresolved'; readonly id: string; readonly requested: string; readonly reason: UnresolvedReason }
  | { readonly kind: 'own' };

const OWN: Locked = { kind: 'own' };

function locked(name: string, version: string, origin: Origin, entry: JsonObject, mismatched = false): Locked {
  return { kind: 'package', name, version, origin, entry, mismatched };
}

function unresolved(id: string, requested: string, reason: UnresolvedReason): Locked {
  return { kind: 'unresolved', id, requested, reason };
}

export function readLockEntry({ folderName, entry }: Install, tree: InstallTree): Locked {
  if (!isJsonObject(entry)) return unresolved(folderName, specifierText(entry), 'invalid');
  const resolved = typeof entry.resolved === 'string' ? entry.resolved : '';
  if (entry.link === true) return readLink(folderName, resolved, tree);
  return readPackageEntry(folderName, entry);
}

/** Reads `name`, `version` and `resolved`, which the entries of other package managers are put in terms of too. */
export function readPackageEntry(folderName: string, entry: JsonObject): Locked {
  const resolved = typeof entry.resolved === 'string' ? entry.resolved : '';
  const ownName = typeof entry.name === 'string' && entry.name !== '' ? entry.name : folderName;
  const { name, specifier } = followAlias(ownName, specifierText(entry.version));
  if (!isPackageName(name)) return unresolved(folderName, specifier, 'invalid');

  const version = exactVersion(specifier);
  if (version !== undefined && isUsualTarballUrl(resolved, name, version)) {
    return locked(name, version, 'registry', entry);
  }
  // Lockfile version 1 puts an address in place of the version, and older shrinkwraps may have it in `from` alone.
  const isAddress = version === undefined && specifierKind(specifier) !== 'registry';
  return readByAddress(name, version, isAddress ? specifier : resolved || gitIn(entry.from), entry);
}

function gitIn(from: unknown): string {
  return typeof from === 'string' && specifierKind(from) === 'git' ? from : '';
}

function readLink(name: string, target: string, tree: InstallTree): Locked {
  if (isOutsideProject(target)) return unresolved(name, `file:${target}`, 'not-from-registry');
  // The target has an entry of its own; without one, its dependencies are unknown.
  return tree.hasEntry(target) ? OWN : unresolved(name, `file:${target}`, 'invalid');
}

function readByAddress(name: string, version: string | undefined, address: string, entry: JsonObject): Locked {
  switch (specifierKind(address)) {
    case 'own-folder':
      return OWN;
    case 'git':
    case 'outside-folder':
      return unresolved(name, address, 'not-from-registry');
    case 'tarball':
      return readTarball(name, version, address, entry);
    case 'registry':
      if (version !== undefined) return locked(name, version, 'registry', entry);
      return unresolved(name, specifierText(entry.version), entry.version == null ? 'no-version' : 'invalid');
  }
}

function readTarball(name: string, version: string | undefined, url: string, entry: JsonObject): Locked {
  const served = registryTarball(url);
  if (version === undefined) {
    if (served && isPackageName(served.name)) return locked(served.name, served.version, 'registry', entry);
    const named = versionInFileName(url);
    return named ? locked(name, named, 'tarball', entry) : unresolved(name, url, 'no-version');
  }
  if (served) return locked(name, version, 'registry', entry, served.name !== name || served.version !== version);
  return locked(name, version, hasRegistryFolders(url, name, version) ? 'registry' : 'tarball', entry);
}
