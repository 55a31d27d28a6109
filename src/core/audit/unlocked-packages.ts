// Packages that lockfiles leave out on purpose are common, so they matter only where an advisory could affect them.
import { nameKey } from '../ecosystems/lookup.js';
import { listSome } from '../model/excerpt.js';
import type { Inventory } from '../model/inventory.js';
import type { Notice } from '../model/manifest.js';
import { isWithin } from '../model/paths.js';
import type { UnlockedPackage, UnlockedPackages } from '../model/unlocked.js';
import type { AuditAdvisories } from '../model/vulnerability.js';
import { hasExpired } from '../policy/expiry.js';
import type { Policy } from '../policy/read-policy.js';

type Advisories = Pick<AuditAdvisories, 'within'>;

/** Adds the policy's ignores to the inventory, so that they also hold when it is matched again. */
export function withUnlockedIgnores(inventory: Inventory, policyOf: () => Policy | undefined, now: number): Inventory {
  const { unlocked } = inventory;
  const policy = unlocked && policyOf();
  if (!policy?.ignore || !unlocked?.packages.every(({ path }) => isWithin(policy.confinedTo ?? '', path)))
    return inventory;
  const ignores = policy.ignore
    .filter(({ expires }) => !hasExpired(expires, now))
    .map(({ id, package: name, expires }) => ({ id, package: name, expires }));
  return { ...inventory, unlocked: { ...unlocked, ignores } };
}

export interface Suspect {
  readonly pkg: UnlockedPackage;
  /** The advisories that may affect it. */
  readonly ids: readonly string[];
}

/** The unlocked packages that could hide an advisory. Ignores that have expired by `now` no longer count. */
export function suspectsAmong(
  { packages, ignores = [] }: UnlockedPackages,
  advisories: Advisories,
  now = 0,
): Suspect[] {
  const ignored = new Set(
    ignores
      .filter(({ expires }) => !hasExpired(expires, now))
      .map((each) => `${each.id.toLowerCase()} ${each.package ?? ''}`),
  );
  return packages.flatMap((pkg) => {
    const isIgnored = (id: string): boolean =>
      ['', pkg.name].some((name) => ignored.has(`${id.toLowerCase()} ${name}`));
    const ids = advisories
      .within(pkg.ecosystem, pkg.name, pkg.range)
      .filter(({ id, aliases }) => ![id, ...aliases].some(isIgnored))
      .map(({ id }) => id);
    return ids.length > 0 ? { pkg, ids } : [];
  });
}

const CAUSES: Record<UnlockedPackage['cause'], readonly [kind: string, advice: string]> = {
  bundled: ['bundled packages', 'Look up their versions in node_modules, and upgrade what bundles an affected one'],
  peer: ['peer dependencies', 'Add them to the dependencies in package.json, or install without leaving out peers'],
  optional: ['optional dependencies', 'Install again, so that they are locked'],
  dev: ['development dependencies of local folders', 'Make those folders workspaces, or give them lockfiles'],
};

export function unlockedNotices({ unlocked }: Inventory, advisories: Advisories): Notice[] {
  if (!unlocked) return [];
  const suspects = suspectsAmong(unlocked, advisories);
  const nameOf = ({ name, by }: UnlockedPackage): string => (by ? `${name} of ${by}` : name);
  const pathsOf = (packages: readonly UnlockedPackage[]): string => listSome(packages.map(({ path }) => path));
  const isSuspect = new Set(suspects.map(({ pkg }) => pkg));
  return Object.entries(CAUSES).flatMap(([cause, [kind, advice]]) => {
    const notices: Notice[] = [];
    const own = suspects.filter(({ pkg }) => pkg.cause === cause);
    if (own.length > 0) {
      const listed = listSome(own.map(({ pkg, ids }) => `${nameOf(pkg)} (${listSome(ids)})`));
      const message = `Advisories may affect these ${kind} in ${pathsOf(own.map(({ pkg }) => pkg))}, which are not locked: ${listed}. ${advice}. If an advisory does not apply, ignore it in .service.yml.`;
      notices.push({ code: 'advisory-not-ruled-out', message, incomplete: true });
    }
    const rest = unlocked.packages.filter((pkg) => pkg.cause === cause && !isSuspect.has(pkg));
    if (rest.length > 0) {
      const message = `These ${kind} in ${pathsOf(rest)} are not locked, so they and what they require were not checked: ${listSome(rest.map(nameOf))}. No open advisory names a version that they may have.`;
      notices.push({ code: 'not-locked', message, incomplete: false });
    }
    return notices;
  });
}

/** The name keys of the unlocked packages that could hide an advisory. */
export function suspectKeys(unlocked: UnlockedPackages, advisories: Advisories, now: number): string[] {
  return suspectsAmong(unlocked, advisories, now).map(({ pkg }) => nameKey(pkg.ecosystem, pkg.name));
}
