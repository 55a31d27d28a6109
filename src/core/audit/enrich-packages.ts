import { listSome } from '../model/excerpt.js';
import type { Lookup, PackageRegistry } from '../model/package-registry.js';
import type { LicenseGap, Warning } from '../model/audit-result.js';
import type { Inventory, InventoryPackage } from '../model/inventory.js';

/** Null where nothing could say. */
export interface PackageDetails {
  readonly latestVersion: string | null;
  readonly license: string | null;
  readonly deprecated: string | null;
  readonly licenseGap?: LicenseGap;
}

export interface Enrichment {
  /** One per package, in the same order. */
  readonly details: readonly PackageDetails[];
  readonly warnings: readonly Warning[];
  /** False if a package turns out to have been checked under a name or version that is not its own. */
  readonly complete: boolean;
}

const SBOM_NOT_IN_REGISTRY = 'sbom-not-in-registry';

const GAPS: Partial<Record<Lookup['status'], LicenseGap>> = {
  unavailable: 'registry-unavailable',
  'no-registry': 'no-registry',
};

export async function enrichPackages(
  packages: readonly InventoryPackage[],
  registry: PackageRegistry,
): Promise<Enrichment> {
  const lookups = await registry.lookUp(packages);
  const unanswered: string[] = [];
  const unpublished: string[] = [];
  const unconfirmed: string[] = [];
  let outage: string | undefined;

  const details = packages.map((pkg, index): PackageDetails => {
    const lookup = lookups[index];
    const facts = lookup?.status === 'found' ? lookup.facts : undefined;
    if (lookup?.status === 'unavailable') {
      unanswered.push(pkg.name);
      outage ??= lookup.reason;
    } else if (pkg.origin === 'registry' && (lookup?.status === 'not-found' || facts?.versionExists === false)) {
      (pkg.unconfirmed ? unconfirmed : unpublished).push(`${pkg.name}@${pkg.version}`);
    }
    if (!facts) {
      const licenseGap = pkg.license === null && lookup ? GAPS[lookup.status] : undefined;
      return { latestVersion: null, license: pkg.license, deprecated: null, licenseGap };
    }
    // A tarball's own licence outranks that of its namesake in the registry.
    const license = pkg.origin === 'tarball' ? (pkg.license ?? facts.license) : (facts.license ?? pkg.license);
    return license === facts.license ? facts : { ...facts, license };
  });

  const warnings: Warning[] = [];
  if (outage !== undefined) {
    warnings.push({
      code: 'registry-unavailable',
      message: `The registry gave no answer (${outage}), so latest versions, licences and deprecations may be missing for ${listSome(unanswered)}. Vulnerabilities were still checked. Audit again shortly.`,
    });
  }
  if (unpublished.length > 0) {
    warnings.push({
      code: 'not-in-registry',
      message: `The registry does not have ${listSome(unpublished)}. Check the spelling, or add the registry of private packages to PRIVATE_REGISTRIES.`,
    });
  }
  if (unconfirmed.length > 0) {
    warnings.push({
      code: SBOM_NOT_IN_REGISTRY,
      message: `The SBOM lists ${listSome(unconfirmed)}, which the registry does not have. No advisory matches a DLL's product name or file version, so these were not really checked. Generate the SBOM from lockfiles or deps.json files, or audit those. Give your own projects the type "application" in it, and add the registry of private packages to PRIVATE_REGISTRIES.`,
    });
  }
  return { details, warnings, complete: unconfirmed.length === 0 };
}

/** Records in the inventory that its SBOMs misname packages, so that nothing which they lack counts as gone. */
export function withMisnamedPackages(inventory: Inventory, warnings: readonly Warning[]): Inventory {
  const warning = warnings.find(({ code }) => code === SBOM_NOT_IN_REGISTRY);
  if (!warning) return inventory;
  const sboms = new Set(
    inventory.packages.flatMap((pkg) => (pkg.unconfirmed ? pkg.sources.map(({ path }) => path) : [])),
  );
  return {
    ...inventory,
    manifests: inventory.manifests.map((record) => (sboms.has(record.path) ? { ...record, complete: false } : record)),
    notices: [...inventory.notices, { ...warning, incomplete: true }],
  };
}
