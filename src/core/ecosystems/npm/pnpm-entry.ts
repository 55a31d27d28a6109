// What one key and entry of pnpm-lock.yaml installs.
import { isJsonObject } from '../../model/read-json.js';
import { specifierText } from './declarations.js';
import { invalidEntry, notFromRegistry, splitDescriptor } from './lock-builder.js';
import { readPackageEntry, type Locked } from './lock-entry.js';

/** pnpm fetches a commit from these hosts as an archive. */
const GIT_ARCHIVE = /^https:\/\/(?:codeload\.github\.com\/|(?:gitlab\.com|bitbucket\.org)\/.{0,512}[\da-f]{40})/;

export function keyOf(name: string, reference: string, major: number): string {
  if (major > 6) return `${name}@${reference}`;
  return `/${name}${major === 6 ? '@' : '/'}${reference}`;
}

/** Drops `(peer@1.0.0)` and `(patch_hash=…)`. */
export function withoutPeers(key: string): string {
  const start = key.endsWith(')') ? key.indexOf('(') : -1;
  return start === -1 ? key : key.slice(0, start);
}

function splitKey(key: string, major: number): [name: string, version: string] {
  if (major > 6) return splitDescriptor(withoutPeers(key));
  // Before the first slash stands the host of a registry other than the default one.
  const path = key.slice(key.indexOf('/') + 1);
  if (major === 6) return splitDescriptor(withoutPeers(path));
  const [, name = path, version = ''] = /^((?:@[^/]+\/)?[^/]+)\/([^_(]*)/.exec(path) ?? [];
  return [name, version];
}

export function readPnpmEntry(key: string, entry: unknown, major: number): Locked {
  const [keyName, reference] = splitKey(key, major);
  if (!isJsonObject(entry)) return invalidEntry(keyName, reference);
  const name = specifierText(entry.name) || keyName;
  const resolution = isJsonObject(entry.resolution) ? entry.resolution : {};
  const tarball = specifierText(resolution.tarball);
  if (resolution.type === 'git') return notFromRegistry(name, specifierText(resolution.repo));
  if (GIT_ARCHIVE.test(tarball) || resolution.gitHosted === 'true') return notFromRegistry(name, tarball);
  if (reference.startsWith('runtime:')) return notFromRegistry(name, reference);
  if (resolution.type === 'directory') {
    return readPackageEntry(name, { version: `file:${specifierText(resolution.directory)}` });
  }
  // Some registries' tarballs are given relative to the registry, which says nothing more than the key.
  const resolved = /^(?:https?|file):/i.test(tarball) ? tarball : '';
  return readPackageEntry(name, { version: entry.version ?? reference, resolved });
}
