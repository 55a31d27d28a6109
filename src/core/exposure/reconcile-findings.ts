import type { Vulnerability } from '../model/vulnerability.js';
import type { PackageRef } from '../model/ecosystem.js';
import { idsOf, openedAt, type Finding } from './finding.js';
import { packageKey, versionKey, type WatchedPackage } from './watched-packages.js';

export interface Matcher {
  match(pkg: WatchedPackage): readonly Vulnerability[];
  /** Whether finding none of these ids shows that the version is free of them. */
  rulesOut(pkg: PackageRef, ids: readonly string[]): boolean;
  /** Whether a file that is no longer scanned held the version when it was last read. */
  isLeftOut(pkg: PackageRef): boolean;
  readonly now: number;
  newId(): string;
}

export interface Reconciled {
  /** Every finding that differs from what was stored, the next three lists included. */
  readonly changed: Finding[];
  /** New and reopened. */
  readonly opened: Finding[];
  readonly fixed: Finding[];
  readonly removed: Finding[];
  /** Closed findings whose version is back, and which the open finding of that version replaces. */
  readonly replaced: Finding[];
}

interface Match {
  readonly pkg: WatchedPackage;
  readonly vulnerability: Vulnerability;
}

/** Brings one project's findings in line with its packages. Of each name, pass all versions and findings, or none. */
export function reconcileFindings(
  stored: readonly Finding[],
  packages: readonly WatchedPackage[],
  matcher: Matcher,
): Reconciled {
  const groups = new Map<string, { findings: Finding[]; versions: WatchedPackage[] }>();
  const groupOf = (pkg: PackageRef): { findings: Finding[]; versions: WatchedPackage[] } => {
    const group = groups.get(packageKey(pkg)) ?? { findings: [], versions: [] };
    groups.set(packageKey(pkg), group);
    return group;
  };
  for (const finding of stored) groupOf(finding).findings.push(finding);
  for (const pkg of packages) groupOf(pkg).versions.push(pkg);

  const outcome: Reconciled = { changed: [], opened: [], fixed: [], removed: [], replaced: [] };
  for (const { findings, versions } of groups.values()) reconcilePackage(findings, versions, matcher, outcome);
  return outcome;
}

function reconcilePackage(
  findings: Finding[],
  versions: WatchedPackage[],
  matcher: Matcher,
  outcome: Reconciled,
): void {
  const matches = versions.flatMap((pkg) => matcher.match(pkg).map((vulnerability) => ({ pkg, vulnerability })));
  if (matches.length === 0 && findings.length === 0) return;
  const { pairs, unpaired } = pairUp(findings, matches, matcher);
  const installed = new Set(versions.map(versionKey));
  const oldestOpen = oldestOpenById(findings);

  for (const match of matches) {
    const previous = pairs.get(match);
    const { pkg, vulnerability } = match;
    // The project has been exposed since the oldest open copy came, whichever version carries the flaw now.
    const oldest = idsOf(vulnerability)
      .flatMap((id) => oldestOpen.get(id) ?? [])
      .sort(byAge)[0];
    const next: Finding = {
      id: previous?.id ?? matcher.newId(),
      ecosystem: pkg.ecosystem,
      name: pkg.name,
      version: pkg.version,
      vulnerability,
      direct: pkg.direct,
      dev: pkg.dev,
      status: 'open',
      firstSeenAt: (oldest ?? previous)?.firstSeenAt ?? matcher.now,
      reopenedAt: oldest ? oldest.reopenedAt : previous ? matcher.now : null,
      closedAt: null,
    };
    if (previous?.status !== 'open') outcome.opened.push(next);
    if (!previous || contentOf(previous) !== contentOf(next)) outcome.changed.push(next);
  }

  if (unpaired.size === 0) return;
  const matchedIds = new Set(matches.flatMap(({ vulnerability }) => idsOf(vulnerability)));
  const matchedVersions = new Set(matches.flatMap(({ pkg, vulnerability }) => sameVersion(pkg, vulnerability)));
  const ruledOut = new Map<string, boolean>();
  const isRuledOut = (ids: readonly string[]): boolean => {
    const answer = ruledOut.get(ids.join()) ?? versions.every((pkg) => matcher.rulesOut(pkg, ids));
    ruledOut.set(ids.join(), answer);
    return answer;
  };

  for (const finding of unpaired) {
    const isInstalled = installed.has(versionKey(finding));
    if (finding.status === 'open') {
      const ids = idsOf(finding.vulnerability);
      if (!ids.some((id) => matchedIds.has(id)) && !isRuledOut(ids)) continue;
      const status = isInstalled ? 'withdrawn' : matcher.isLeftOut(finding) ? 'removed' : 'fixed';
      const closed: Finding = { ...finding, status, closedAt: matcher.now };
      outcome.changed.push(closed);
      if (status !== 'withdrawn') outcome[status].push(closed);
    } else if (isInstalled && finding.status !== 'withdrawn') {
      if (sameVersion(finding, finding.vulnerability).some((key) => matchedVersions.has(key)))
        outcome.replaced.push(finding);
      else outcome.changed.push({ ...finding, status: 'withdrawn' });
    }
  }
}

/** Gives each match the stored finding that it continues: an open one before a closed one, its own version first. */
function pairUp(
  findings: Finding[],
  matches: Match[],
  matcher: Matcher,
): { pairs: Map<Match, Finding>; unpaired: Set<Finding> } {
  const pairs = new Map<Match, Finding>();
  const unpaired = new Set(findings);
  const preferences: [KeysOf, (finding: Finding) => boolean][] = [
    [sameAdvisory, isOpen],
    [sameVersion, isOpen],
    // A version that was left out has not been upgraded to this one.
    [sameFlaw, (finding) => isOpen(finding) && !matcher.isLeftOut(finding)],
    [sameFlaw, isOpen],
    [sameVersion, () => true],
    [sameFlaw, () => true],
  ];
  for (const [keysOf, fits] of preferences) {
    if (unpaired.size === 0 || pairs.size === matches.length) break;
    // Each stack has the finding that was stored first on top.
    const stacks = new Map<string, Finding[]>();
    for (const finding of [...unpaired].filter(fits).reverse()) {
      for (const key of keysOf(finding, finding.vulnerability)) {
        const stack = stacks.get(key) ?? [];
        stacks.set(key, stack);
        stack.push(finding);
      }
    }
    for (const match of matches) {
      for (const key of keysOf(match.pkg, match.vulnerability)) {
        const stack = stacks.get(key) ?? [];
        while (!pairs.has(match) && stack.length > 0) {
          const finding = stack.pop();
          if (finding && unpaired.delete(finding)) pairs.set(match, finding);
        }
      }
    }
  }
  return { pairs, unpaired };
}

/** A finding and a match of one package are alike when they have one of these keys in common. */
type KeysOf = (pkg: PackageRef, vulnerability: Vulnerability) => string[];

const sameFlaw: KeysOf = (_pkg, vulnerability) => idsOf(vulnerability);
const sameVersion: KeysOf = (pkg, vulnerability) => idsOf(vulnerability).map((id) => `${versionKey(pkg)} ${id}`);
const sameAdvisory: KeysOf = (pkg, { id }) => [`${versionKey(pkg)} ${id}`];

const isOpen = ({ status }: Finding): boolean => status === 'open';
const byAge = (a: Finding, b: Finding): number => openedAt(a) - openedAt(b);

function oldestOpenById(findings: readonly Finding[]): Map<string, Finding> {
  const oldest = new Map<string, Finding>();
  for (const finding of findings.filter(isOpen).sort(byAge)) {
    for (const id of idsOf(finding.vulnerability)) if (!oldest.has(id)) oldest.set(id, finding);
  }
  return oldest;
}

function contentOf({ name, version, vulnerability, direct, dev, status, firstSeenAt, reopenedAt }: Finding): string {
  return JSON.stringify([name, version, vulnerability, direct, dev, status, firstSeenAt, reopenedAt]);
}
