import type { Snapshot } from '../../core/advisories/snapshot.js';

/** A snapshot, with what tells it from earlier and later ones. */
export interface VersionedSnapshot extends Pick<Snapshot, 'isUnchecked' | 'rulesOut'> {
  readonly snapshot: Snapshot;
  readonly generation: number;
  /** Names what shapes a match besides stored advisories: the KEV and EPSS data, any starter set in use, and unreadable records. */
  readonly enrichment: string;
  /** Orders enrichments: a later one never has a lower number. */
  readonly enrichedAt: number;
  /** The name keys of the packages that an unreadable record is about. */
  readonly unreadableKeys: readonly string[];
}
