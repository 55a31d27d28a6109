import type { AuditAdvisories, Vulnerability } from '../model/vulnerability.js';
import { Failure } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import { listSome } from '../model/excerpt.js';
import type { Notice } from '../model/manifest.js';
import { UNRESOLVED_REASONS, type AuditResult, type UnresolvedReason } from '../model/audit-result.js';
import { LICENSES_UNCHECKED } from '../licenses/check-licenses.js';
import type { Inventory } from '../model/inventory.js';
import { unlockedNotices } from './unlocked-packages.js';

export interface Matches {
  /** One list per package of the inventory, in its order. */
  readonly vulnerabilities: readonly (readonly Vulnerability[])[];
  /** Everything that limits what the match could find. */
  readonly notices: readonly Notice[];
}

export function matchInventory(inventory: Inventory, advisories: AuditAdvisories): Matches {
  let findings = 0;
  const vulnerabilities = inventory.packages.map((pkg) => {
    const found = advisories.match(pkg);
    findings += found.length;
    if (findings > LIMITS.findings) throw tooManyFindings();
    // A malware record describes what was published under a name, not a tarball that shares it.
    return pkg.origin === 'tarball' ? found.filter(({ malicious }) => !malicious) : found;
  });

  const gaps = inventory.ecosystems.flatMap((ecosystem) => advisories.gaps(ecosystem, inventory.packages));
  const distinctGaps = new Map(gaps.map(({ code, message }) => [message, { code, message, incomplete: true }]));
  const notices = [
    ...distinctGaps.values(),
    ...inventory.notices,
    ...unresolvedNotices(inventory),
    ...unlockedNotices(inventory, advisories),
  ];
  if (inventory.packages.length === 0 && inventory.unresolved.length === 0) notices.push(NO_PACKAGES);
  return { vulnerabilities, notices };
}

function tooManyFindings(): Failure {
  const message = `The packages have more than ${LIMITS.findings} vulnerabilities between them. Audit fewer files at once.`;
  return new Failure('too-large', message);
}

/**
 * Whether the result would be complete with other advisories, which a watched project gets without another scan.
 * Unlocked packages are left aside, since advisories alone decide whether they matter.
 */
export function isCompleteApartFromAdvisories(inventory: Inventory, { warnings }: AuditResult): boolean {
  const notices = [...inventory.notices, ...unresolvedNotices(inventory)];
  return !notices.some(({ incomplete }) => incomplete) && !warnings.some(({ code }) => code === LICENSES_UNCHECKED);
}

const NO_PACKAGES: Notice = {
  code: 'no-packages',
  message: 'The manifest names no packages. If the project has some, check that this is the right file.',
  incomplete: false,
};

const EXPLANATIONS: Record<UnresolvedReason, readonly [cause: string, advice: string]> = {
  'not-pinned': ['a range or tag names no single version', 'Audit the lockfile, or pin exact versions.'],
  'no-version': ['no file of the audit gives a version', 'Audit an up-to-date lockfile, or state the versions.'],
  'needs-registry': ['the version depends on what the registry holds', 'State exact versions.'],
  invalid: ['the entry, its name or its version is malformed', 'Correct the entries, or regenerate the lockfile.'],
  'not-from-registry': [
    'no advisory describes code from git, JSR, a web address or an outside file',
    'Audit that code on its own.',
  ],
  unsupported: ['no purl names them as npm or NuGet packages', 'Add their purls, or check them with another scanner.'],
};

function unresolvedNotices({ unresolved, manifests }: Inventory): Notice[] {
  return UNRESOLVED_REASONS.flatMap((reason) => {
    const ids = unresolved.filter((each) => each.reason === reason).map(({ id }) => id);
    if (ids.length === 0) return [];
    const [cause, advice] = EXPLANATIONS[reason];
    const paths = manifests.filter((each) => each.unresolved?.includes(reason)).map(({ path }) => path);
    const where = manifests.length > 1 ? ` in ${listSome(paths)}` : '';
    const message = `Not checked${where}, because ${cause}: ${listSome(ids)}. ${advice}`;
    return { code: reason, message, incomplete: reason !== 'not-from-registry' };
  });
}
