import type { Ecosystem, EcosystemDefinition, PackageRef } from '../model/ecosystem.js';
import { DAY_MS } from '../model/units.js';
import type { AdvisoryIndex } from './advisory-index.js';
import { type Exploitation, type Match, NO_EXPLOITATION, withExploitation } from './exploitation.js';
import { starterIndex } from './starter-index.js';
import { uncheckedGaps, type UnreadableByPackage } from './unchecked-advisories.js';
import type { AdvisoryGap, AdvisorySnapshot, FeedStatus, Vulnerability } from '../model/vulnerability.js';

const HEALTH_ROUTE = '/api/health';

/** What an ecosystem's last good sync left. Times are milliseconds since 1970. */
export interface LoadedFeed {
  readonly index: AdvisoryIndex;
  readonly count: number;
  /** Records that could not be read. */
  readonly skipped: number;
  readonly unreadable?: UnreadableByPackage;
  readonly newestAt: number | null;
  readonly syncedAt: number;
}

export interface FeedState {
  /** Absent until the first sync has ended. */
  readonly loaded?: LoadedFeed;
  readonly error?: string | null;
}

export interface Freshness {
  readonly now: number;
  /** 0 turns the check off. */
  readonly maxAgeDays: number;
  /** Where a user sees how the feeds fare; the service's health route by default. */
  readonly shownIn?: string;
}

/** Also says what its data cannot decide, which watching needs before it calls a finding fixed. */
export interface Snapshot extends AdvisorySnapshot {
  /** The name keys of the packages that an unreadable record is about. */
  readonly unreadableKeys: () => string[];
  /** Fills in `knownExploited` and `epss`. */
  readonly withExploitation: (found: readonly Match[]) => readonly Vulnerability[];
  /** Whether an advisory names the package, and cannot say whether this version is affected. */
  readonly isUnchecked: (pkg: PackageRef) => boolean;
  /** Whether matching none of these ids shows that the version is free of them. */
  readonly rulesOut: (pkg: PackageRef, ids: readonly string[]) => boolean;
}

/** An ecosystem that has not loaded is served from the starter set. */
export function createSnapshot(
  definitions: Readonly<Record<Ecosystem, EcosystemDefinition>>,
  feeds: Partial<Record<Ecosystem, FeedState>>,
  freshness: Freshness,
  exploitation: Exploitation = NO_EXPLOITATION,
): Snapshot {
  const ecosystems = Object.values(definitions).map(({ name }) => name);
  const loadedOf = (ecosystem: Ecosystem): LoadedFeed | undefined => feeds[ecosystem]?.loaded;
  const indexOf = (ecosystem: Ecosystem): AdvisoryIndex =>
    loadedOf(ecosystem)?.index ?? starterIndex(definitions[ecosystem]);
  const unreadableOf = (ecosystem: Ecosystem): ReadonlyMap<string, unknown> | undefined => {
    const unreadable = loadedOf(ecosystem)?.unreadable;
    return unreadable === 'too-many' ? undefined : unreadable;
  };
  const newestAt = Math.max(...ecosystems.map((ecosystem) => loadedOf(ecosystem)?.newestAt ?? 0));
  const kevSyncedAt = exploitation.feeds.find(({ name }) => name === 'kev')?.syncedAt;
  return {
    status: {
      source: ecosystems.every(loadedOf) ? 'osv' : 'starter',
      count: ecosystems.reduce(
        (sum, ecosystem) => sum + (loadedOf(ecosystem)?.count ?? definitions[ecosystem].starterAdvisories.length),
        0,
      ),
      newestAt: newestAt ? new Date(newestAt).toISOString() : null,
      feeds: [...ecosystems.map((ecosystem) => feedStatus(ecosystem, feeds[ecosystem] ?? {})), ...exploitation.feeds],
    },
    exploitationLoaded: { kev: !!exploitation.tables.kev, epss: !!exploitation.tables.epss },
    isKevStale: !!kevSyncedAt && isOld(Date.parse(kevSyncedAt), freshness),
    gaps(ecosystem, packages) {
      const loaded = loadedOf(ecosystem);
      if (!loaded) return [starterGap(definitions[ecosystem], freshness)];
      return [
        ...staleGaps(definitions[ecosystem], loaded.syncedAt, newestAt, freshness),
        ...uncheckedGaps(loaded.index, loaded.unreadable, packages),
      ];
    },
    recommend: ({ ecosystem, name, version }) => indexOf(ecosystem).recommend(name, version),
    match: ({ ecosystem, name, version }) => withExploitation(indexOf(ecosystem).match(name, version), exploitation),
    within: (ecosystem, name, range) => indexOf(ecosystem).within(name, range),
    malwareNamed: (ecosystem, name) => withExploitation(indexOf(ecosystem).malwareNamed(name), exploitation),
    withExploitation: (found) => withExploitation(found, exploitation),
    unreadableKeys: () => ecosystems.flatMap((ecosystem) => [...(unreadableOf(ecosystem)?.keys() ?? [])]),
    isUnchecked: ({ ecosystem, name, version }) =>
      !!unreadableOf(ecosystem)?.has(definitions[ecosystem].nameKey(name)) ||
      indexOf(ecosystem).undecided(name, version).length > 0,
    rulesOut({ ecosystem, name, version }, ids) {
      const index = loadedOf(ecosystem)?.index;
      if (!index) return definitions[ecosystem].starterAdvisories.some(([id]) => ids.includes(id));
      return !index.undecided(name, version).some((id) => ids.includes(id));
    },
  };
}

function feedStatus(ecosystem: Ecosystem, { loaded, error = null }: FeedState): FeedStatus {
  return {
    name: `osv-${ecosystem}`,
    syncedAt: loaded ? new Date(loaded.syncedAt).toISOString() : null,
    error,
    ...(loaded && loaded.skipped > 0 && { skipped: loaded.skipped }),
  };
}

function starterGap(
  { osvName, starterAdvisories }: EcosystemDefinition,
  { shownIn = HEALTH_ROUTE }: Freshness,
): AdvisoryGap {
  return {
    code: 'starter-data',
    message:
      `Only ${starterAdvisories.length} well-known ${osvName} advisories were checked, because the ` +
      `full set has not loaded yet. Audit again after the first sync; if it does not end, check OSV_URL and ${shownIn}.`,
  };
}

function isOld(time: number, { now, maxAgeDays }: Freshness): boolean {
  return maxAgeDays > 0 && now - time > maxAgeDays * DAY_MS;
}

/** The newest record counts across ecosystems: NuGet alone can go quiet for a week. */
function staleGaps(
  { osvName }: EcosystemDefinition,
  syncedAt: number,
  newestAt: number,
  freshness: Freshness,
): AdvisoryGap[] {
  const { shownIn = HEALTH_ROUTE } = freshness;
  const day = (time: number): string => new Date(time).toISOString().slice(0, 10);
  const stale = (cause: string, advice: string): AdvisoryGap[] => [
    { code: 'stale-data', message: `${cause}, so newer vulnerabilities may be missing. ${advice}` },
  ];
  if (isOld(syncedAt, freshness)) {
    const cause = `The ${osvName} advisories were last synced on ${day(syncedAt)}`;
    return stale(cause, `See the feeds in ${shownIn} for the cause.`);
  }
  if (!isOld(newestAt, freshness)) return [];
  const cause = newestAt ? `The newest advisory is from ${day(newestAt)}` : 'No advisory has a valid date';
  return stale(cause, 'Point OSV_URL at a current export.');
}
