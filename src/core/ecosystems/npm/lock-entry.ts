import type { UnresolvedReason } from '../../model/audit-result.js';
import type { Origin } from '../../model/manifest.js';
import type { JsonObject } from '../../model/read-json.js';
import { specifierText } from './declarations.js';
import { RUSH_SCOPE } from './rush.js';
import { exactVersion, followAlias, isPackageName, specifierKind } from './specifier.js';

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
  /** `address` is there for a folder that is installed as a package, which a workspace is not. */
  | { readonly kind: 'own'; readonly address?: string; readonly name?: string };

function locked(name: string, version: string, origin: Origin, entry: JsonObject, mismatched = false): Locked {
  return { kind: 'package', name, version, origin, entry, mismatched };
}

function unresolved(id: string, requested: string, reason: UnresolvedReason): Locked {
  return { kind: 'unresolved', id, requested, reason };
}

export const invalidEntry = (id: string, requested = ''): Locked => unresolved(id, requested, 'invalid');
export const notFromRegistry = (id: string, requested: string): Locked =>
  unresolved(id, requested, 'not-from-registry');

/** What was asked for by name and range came from a registry, however that registry lays out its addresses. */
export function askedByRange(entry: Locked): Locked {
  return entry.kind === 'package' && entry.origin === 'tarball' ? { ...entry, origin: 'registry' } : entry;
}

/** Reads npm's `name`, `version` and `resolved`. The other package managers' entries are translated to these fields. */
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

function readByAddress(name: string, version: string | undefined, address: string, entry: JsonObject): Locked {
  if (name.startsWith(RUSH_SCOPE) && address.startsWith('file:')) return { kind: 'own', name };
  switch (specifierKind(address)) {
    case 'own-folder':
      return address.startsWith('workspace:') ? { kind: 'own' } : { kind: 'own', address };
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

// A registry is recognised by the path of a tarball and never by its host, because mirrors serve real packages.
const MAX_URL_LENGTH = 2048;
const MAX_FILE_NAME_LENGTH = 255;
/** `<name>/-/<file>.tgz`; cnpm mirrors write `download` for the dash, and Gitea adds the version as a folder. */
const REGISTRY_PATH = /\/(?:(@[^/]+)\/)?([^/]+)\/(?:-|download)\/(?:[@\d][^/]*\/)?\2-([^/]+)\.tgz$/;

function pathOf(url: string): string {
  return url
    .slice(0, MAX_URL_LENGTH)
    .replace(/[?#].*/s, '')
    .replace(/%2f/gi, '/')
    .replace(/%40/g, '@');
}

/** Recognises the form that nearly every entry has, `…/<name>/-/…-<version>.tgz`. */
function isUsualTarballUrl(url: string, name: string, version: string): boolean {
  const nameEnd = url.indexOf('/-/');
  const versionEnd = url.length - '.tgz'.length;
  const hasForeignScope = !name.startsWith('@') && (url.includes('@') || url.includes('%'));
  return (
    !hasForeignScope &&
    url.endsWith(name, nameEnd) &&
    url[nameEnd - name.length - 1] === '/' &&
    url.endsWith(version, versionEnd) &&
    url[versionEnd - version.length - 1] === '-'
  );
}

/** The package that a registry serves at this address. */
function registryTarball(url: string): { name: string; version: string } | undefined {
  const [, scope, name, versionText] = REGISTRY_PATH.exec(pathOf(url)) ?? [];
  const version = versionText && exactVersion(versionText);
  if (!name || !version) return undefined;
  return { name: scope ? `${scope}/${name}` : name, version };
}

/** Registries with a layout of their own, such as GitHub Packages, still have the name and version as folders. */
function hasRegistryFolders(url: string, name: string, version: string): boolean {
  return /^https?:/i.test(url) && pathOf(url).includes(`/${name}/${version}/`);
}

/** `npm pack` names its file `<name>-<version>.tgz`. */
function versionInFileName(url: string): string | undefined {
  const version = /-(v?\d+\.\d+\.\d[^/\\]*)\.(?:tgz|tar\.gz|tar)$/i.exec(pathOf(url).slice(-MAX_FILE_NAME_LENGTH))?.[1];
  return version && exactVersion(version);
}
