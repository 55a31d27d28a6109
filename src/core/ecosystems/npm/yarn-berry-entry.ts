// What a resolution of Yarn 2 and later installs: https://yarnpkg.com/protocols
import { unescape } from 'node:querystring';
import { normalizePath } from '../../model/file-tree.js';
import { invalidEntry, notFromRegistry, splitDescriptor } from './lock-builder.js';
import { readPackageEntry, type Locked } from './lock-entry.js';
import { specifierKind } from './specifier.js';

/** A user's patch may lie under one of Yarn's own. */
const MAX_PATCHES = 4;

const before = (text: string, mark: string): string => text.split(mark, 1)[0] ?? '';

/** A range without the parameters after `::`, and without the `npm:` that only newer lockfiles write everywhere. */
export function plainRange(range: string): string {
  return before(range, '::').replace(/^npm:(?![^@]*@)/, '');
}

/** `a@patch:a@npm%3A1.0.0#fix.patch` is `a@npm:1.0.0`. */
export function unpatched(resolution: string): string {
  let inner = resolution;
  for (let depth = 0; depth < MAX_PATCHES; depth += 1) {
    const [, reference] = splitDescriptor(inner);
    if (!reference.startsWith('patch:')) break;
    inner = unescape(before(reference.slice('patch:'.length), '#'));
  }
  return inner;
}

export function readBerryEntry(resolution: string, version: unknown): Locked {
  const [name, reference] = splitDescriptor(resolution);
  const address = before(reference, '::');
  const parameters = new URLSearchParams(reference.slice(address.length + '::'.length));
  if (address.startsWith('npm:')) {
    return readPackageEntry(name, { version: address.slice('npm:'.length), resolved: parameters.get('__archiveUrl') });
  }
  if (address.startsWith('exec:') || address.includes('#commit=')) return notFromRegistry(name, address);

  const [, protocol, path] = /^(file|link|portal):(\.[^#]*)/.exec(address) ?? [];
  // A relative path starts at the workspace that asks for it.
  const base = /@workspace:(.*)/.exec(parameters.get('locator') ?? '')?.[1] ?? '.';
  const resolved = protocol
    ? `${protocol}:${normalizePath(`${base}/${path}`)}`
    : address.replace(/^(file:[^#]*)#.*/, '$1');
  if (specifierKind(resolved) === 'registry') return invalidEntry(name, address);
  return readPackageEntry(name, { version, resolved });
}
