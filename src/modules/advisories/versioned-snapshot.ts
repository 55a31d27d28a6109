import type { FeedState } from '../../core/advisories/snapshot.js';
import { STARTER_SET } from '../../core/advisories/starter-set.js';
import type { AdvisorySnapshot } from '../../core/model/vulnerability.js';
import { nameKey, type PackageRef } from '../../core/model/ecosystem.js';

/** A snapshot, with what tells it from earlier and later ones. */
export interface VersionedSnapshot {
  readonly snapshot: AdvisorySnapshot;
  readonly generation: number;
  /** Names what shapes a match besides stored advisories: the KEV and EPSS data, any starter set in use, and unreadable records. */
  readonly enrichment: string;
  /** Orders enrichments: a later one never has a lower number. */
  readonly enrichedAt: number;
  /** The name keys of the packages that an unreadable record is about. */
  readonly unreadableKeys: readonly string[];
  /** Whether an advisory names the package, and cannot say whether this version is affected. */
  readonly isUnchecked: (pkg: PackageRef) => boolean;
  /** Whether matching none of these ids shows that the version is free of them. */
  readonly rulesOut: (pkg: PackageRef, ids: readonly string[]) => boolean;
}

export function rulesOut(feed: FeedState | undefined, pkg: PackageRef, ids: readonly string[]): boolean {
  if (!feed?.loaded) return STARTER_SET[pkg.ecosystem].some(([id]) => ids.includes(id));
  return !feed.loaded.index.undecided(pkg.name, pkg.version).some((id) => ids.includes(id));
}

export function unreadableKeysOf(feed: FeedState | undefined): string[] {
  const unreadable = feed?.loaded?.unreadable;
  return typeof unreadable === 'object' ? [...unreadable.keys()] : [];
}

export function isUnchecked(feed: FeedState | undefined, { ecosystem, name, version }: PackageRef): boolean {
  const loaded = feed?.loaded;
  if (!loaded) return false;
  const isUnreadable = typeof loaded.unreadable === 'object' && loaded.unreadable.has(nameKey(ecosystem, name));
  return isUnreadable || loaded.index.undecided(name, version).length > 0;
}
