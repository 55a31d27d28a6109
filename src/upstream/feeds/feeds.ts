import { EXPLOITATION_FEEDS, type ExploitationFeedName } from '../../core/advisories/exploitation.js';
import { DEFINITIONS } from '../../core/ecosystems/index.js';
import { ECOSYSTEMS } from '../../core/ecosystems/lookup.js';
import type { Ecosystem } from '../../core/model/ecosystem.js';

const FIRST_RETRY_MS = 10_000;
const LONGEST_RETRY_MS = 15 * 60_000;
const EXPLOITATION_LABELS = { kev: 'KEV catalog', epss: 'EPSS scores' };

/** A feed is an ecosystem's OSV export, KEV or EPSS. */
export type FeedName = Ecosystem | ExploitationFeedName;

/** Feeds are synced in this order. The first ecosystem has by far the largest export, and the others do not wait for it. */
export const FEED_NAMES: readonly FeedName[] = [...ECOSYSTEMS.toReversed(), ...EXPLOITATION_FEEDS];

export interface FeedSettings {
  readonly osvUrl?: string;
  readonly exploitationUrls: Partial<Record<ExploitationFeedName, string>>;
}

export interface LastAttempt {
  /** Milliseconds since 1970. It is null while a sync runs, and after one that was cut off. */
  readonly endedAt: number | null;
  /** How many syncs have failed in a row. */
  readonly failures: number;
}

export function isExploitation(name: string): name is ExploitationFeedName {
  return EXPLOITATION_FEEDS.some((each) => each === name);
}

export function labelOf(feed: FeedName): string {
  return isExploitation(feed) ? EXPLOITATION_LABELS[feed] : `${DEFINITIONS[feed].osvName} advisories`;
}

/** Returns the feed's URL or path, or undefined when it is not to be synced. */
export function locationOf(settings: FeedSettings, feed: FeedName): string | undefined {
  return isExploitation(feed) ? settings.exploitationUrls[feed] : settings.osvUrl;
}

/** Returns when the feed should next be synced, in milliseconds since 1970. */
export function dueAt(last: LastAttempt | undefined, periodMs: number): number {
  if (!last?.endedAt) return 0;
  const retryMs = last.failures > 0 ? Math.min(FIRST_RETRY_MS * 2 ** (last.failures - 1), LONGEST_RETRY_MS) : Infinity;
  return last.endedAt + Math.min(periodMs, retryMs);
}
