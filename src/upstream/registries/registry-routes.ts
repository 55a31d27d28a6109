import { createHash } from 'node:crypto';
import type { Ecosystem } from '../../core/model/ecosystem.js';
import { ECOSYSTEMS } from '../../core/ecosystems/lookup.js';
import { basicAuthorization, type Credentials, splitCredentials } from '../http/credentials.js';
import { REGISTRY_CLIENTS } from './registry-clients.js';

/**
 * Part of every cache key. Raise it when a stored `PackageRecord` would be misread, or when the same document would now
 * give another record: a record is renewed for as long as its document stays the same.
 */
const RECORD_FORMAT = 2;

export interface PrivateRegistry {
  readonly ecosystem: Ecosystem;
  readonly url: string;
  /** Names, in which `*` stands for any text. */
  readonly packages: readonly string[];
  /** The ids or names of those that may use it. */
  readonly organizations?: readonly string[];
  readonly token?: string;
  readonly username?: string;
  readonly password?: string;
}

export interface RegistryAddresses {
  /** Where an ecosystem has none, its packages are answered `no-registry`. */
  readonly defaults: { readonly [Key in Ecosystem]?: string | null };
  readonly privateRegistries?: readonly PrivateRegistry[];
}

export interface RegistryRoute {
  /** Stable across restarts and a change of password, and holds no secret. */
  readonly id: string;
  readonly ecosystem: Ecosystem;
  readonly url: URL;
  readonly credentials?: Credentials;
  readonly isPrivate: boolean;
  readonly organizations?: readonly string[];
  /** The first of its patterns that matches; the empty text for a default registry. */
  readonly patternFor: (name: string) => string | undefined;
  /** In lower case. */
  readonly patterns: readonly string[];
}

/**
 * A name belongs to the first route that matches it. Whoever may not use that route gets a later one only if it lists the
 * same pattern: a wider one, or the default, may pass the name on to a public registry.
 */
export function routeFor<Route extends RegistryRoute>(
  routes: readonly Route[],
  { ecosystem, name }: { readonly ecosystem: Ecosystem; readonly name: string },
  isOpen: (route: Route) => boolean,
): Route | undefined {
  const owner = routes.find((route) => route.ecosystem === ecosystem && route.patternFor(name) !== undefined);
  if (!owner || isOpen(owner)) return owner;
  const pattern = owner.patternFor(name) ?? '';
  return routes.find((route) => route.ecosystem === ecosystem && route.patterns.includes(pattern) && isOpen(route));
}

/** Returns the routes in order of precedence. */
export function registryRoutes({ defaults, privateRegistries = [] }: RegistryAddresses): RegistryRoute[] {
  const routes = privateRegistries.map((registry): Omit<RegistryRoute, 'id'> => {
    const { url, credentials } = splitCredentials(registry.url);
    const authorization = authorizationOf(registry);
    const patterns = registry.packages.map((pattern) => pattern.trim().toLowerCase());
    return {
      ecosystem: registry.ecosystem,
      url,
      credentials: authorization ? { origin: url.origin, authorization } : credentials,
      isPrivate: true,
      organizations: registry.organizations,
      patterns,
      patternFor: nameMatcher(patterns),
    };
  });
  for (const ecosystem of ECOSYSTEMS) {
    const address = defaults[ecosystem];
    if (!address) continue;
    const { url, credentials } = splitCredentials(address);
    routes.push({
      ecosystem,
      url,
      credentials,
      isPrivate: credentials !== undefined,
      patterns: [],
      patternFor: () => '',
    });
  }
  return routes.map((route) => ({ ...route, id: idOf(route) }));
}

/**
 * The id includes who may read the registry. What was read with a login stays hidden once the login is taken out of the URL, and
 * organizations that have their own logins to one registry share no answers.
 */
function idOf({ ecosystem, url, isPrivate, organizations = [] }: Omit<RegistryRoute, 'id'>): string {
  const address = url.href.replace(/\/$/, '');
  const identity = JSON.stringify([RECORD_FORMAT, ecosystem, address, isPrivate, ...organizations.toSorted()]);
  return createHash('sha256').update(identity).digest('hex').slice(0, 16);
}

function authorizationOf({ ecosystem, token, username, password }: PrivateRegistry): string | undefined {
  if (token && REGISTRY_CLIENTS[ecosystem]?.tokenAs === 'bearer') return `Bearer ${token}`;
  if (token) return basicAuthorization(username ?? 'token', token);
  return username === undefined ? undefined : basicAuthorization(username, password ?? '');
}

/** Patterns ignore letter case in every ecosystem: `@Acme/x` is as much an internal name as `@acme/x`. */
function nameMatcher(patterns: readonly string[]): RegistryRoute['patternFor'] {
  const globs = patterns.map((pattern) => pattern.split('*'));
  return (name) => {
    const lower = name.toLowerCase();
    return patterns[globs.findIndex((pieces) => matchesGlob(pieces, lower))];
  };
}

/** `pieces` are the text between the stars. Unlike a regular expression, this never backtracks. */
function matchesGlob(pieces: readonly string[], name: string): boolean {
  const first = pieces[0] ?? '';
  if (pieces.length === 1) return name === first;
  if (!name.startsWith(first)) return false;
  let position = first.length;
  for (const piece of pieces.slice(1, -1)) {
    const found = name.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return name.slice(position).endsWith(pieces.at(-1) ?? '');
}
