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
  const open = findings.filter(({ status }) => status === 'open').sort((a, b) => openedAt(a) - openedAt(b));

  for (const match of matches) {
    const previous = pairs.get(match);
    const { pkg, vulnerability } = match;
    // The project has been exposed since the oldest open copy came, whichever version carries the flaw now.
    const oldest = open.find((finding) => isSameFlaw(finding, match));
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

  for (const finding of unpaired) {
    const isInstalled = installed.has(versionKey(finding));
    const ofSameFlaw = matches.filter((match) => isSameFlaw(finding, match));
    if (finding.status === 'open') {
      const isRuledOut = versions.every((pkg) => matcher.rulesOut(pkg, idsOf(finding.vulnerability)));
      if (ofSameFlaw.length === 0 && !isRuledOut) continue;
      const status = isInstalled ? 'withdrawn' : matcher.isLeftOut(finding) ? 'removed' : 'fixed';
      const closed: Finding = { ...finding, status, closedAt: matcher.now };
      outcome.changed.push(closed);
      if (status !== 'withdrawn') outcome[status].push(closed);
    } else if (isInstalled && finding.status !== 'withdrawn') {
      if (ofSameFlaw.some((match) => isSameVersion(finding, match))) outcome.replaced.push(finding);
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
  const byId = new Map<string, Finding[]>();
  for (const finding of findings) {
    for (const id of idsOf(finding.vulnerability)) byId.set(id, [...(byId.get(id) ?? []), finding]);
  }
  const isOpen = ({ status }: Finding): boolean => status === 'open';
  const preferences: ((finding: Finding, match: Match) => boolean)[] = [
    (finding, match) =>
      isOpen(finding) && isSameVersion(finding, match) && finding.vulnerability.id === match.vulnerability.id,
    (finding, match) => isOpen(finding) && isSameVersion(finding, match),
    // A version that was left out has not been upgraded to this one.
    (finding) => isOpen(finding) && !matcher.isLeftOut(finding),
    isOpen,
    isSameVersion,
    () => true,
  ];
  for (const fits of preferences) {
    for (const match of matches) {
      if (pairs.has(match)) continue;
      const candidates = idsOf(match.vulnerability).flatMap((id) => byId.get(id) ?? []);
      const finding = candidates.find((each) => unpaired.has(each) && fits(each, match));
      if (!finding) continue;
      pairs.set(match, finding);
      unpaired.delete(finding);
    }
  }
  return { pairs, unpaired };
}

const isSameVersion = (finding: Finding, { pkg }: Match): boolean => versionKey(finding) === versionKey(pkg);

function isSameFlaw(finding: Finding, { vulnerability }: Match): boolean {
  return idsOf(finding.vulnerability).some((id) => id === vulnerability.id || vulnerability.aliases.includes(id));
}

function contentOf({ name, version, vulnerability, direct, dev, status, firstSeenAt, reopenedAt }: Finding): string {
  return JSON.stringify([name, version, vulnerability, direct, dev, status, firstSeenAt, reopenedAt]);
}
