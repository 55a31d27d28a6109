import type { Resolution } from '../../model/resolution-graph.js';
import { exactVersion, isPackageName } from './specifier.js';

const MAX_URL_LENGTH = 1024;
/** These hosts serve npm's packages under their own names. esm.sh may put its build number first. */
const NPM_CDN =
  /^https?:\/\/(?:(?:cdn\.)?esm\.sh\/(?:v\d+\/|stable\/)?\*?|(?:unpkg\.com|esm\.run|cdn\.skypack\.dev)\/|cdn\.jsdelivr\.net\/npm\/|(?:(?:ga|dev)\.jspm\.io|jspm\.dev)\/npm:)((?:@[^/@]+\/)?[^/@]+)@([^/?&#]+)/i;
/** Skypack forwards to `/-/name@v1.2.3-hash`, and its pinned addresses have `pin` in place of the dash. */
const SKYPACK_BUILD = /^https?:\/\/cdn\.skypack\.dev\/(?:-|pin)\/((?:@[^/@]+\/)?[^/@]+)@v([^/]+)-[a-z\d]{20}(?:\/|$)/i;

/** The package that a name and an exact version stand for, or why they stand for none. */
export function pinnedPackage(name: string, requested: string): Resolution {
  if (!isPackageName(name)) return { kind: 'unresolved', id: name, requested, reason: 'invalid' };
  const version = exactVersion(requested);
  if (version === undefined) return { kind: 'unresolved', id: name, requested, reason: 'not-pinned' };
  return { kind: 'package', name, version, origin: 'registry' };
}

/** The npm package that a CDN serves at this address. Any other address is cut down to the module that it is part of. */
export function moduleAt(address: string): Resolution {
  const url = address.slice(0, MAX_URL_LENGTH).replaceAll('%40', '@');
  const [, name, requested] = SKYPACK_BUILD.exec(url) ?? NPM_CDN.exec(url) ?? [];
  if (name && requested) return pinnedPackage(name, requested);
  const id = /^\w+:\/\/[^/]+(?:\/[^?#]*?[^/?#]@[^/?#]+)?/.exec(url)?.[0] ?? url;
  return { kind: 'unresolved', id, requested: '', reason: 'not-from-registry' };
}
