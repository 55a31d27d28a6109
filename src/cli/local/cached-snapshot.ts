import { AdvisoryIndex } from '../../core/advisories/advisory-index.js';
import { CveTable } from '../../core/advisories/cve-table.js';
import { type Exploitation, EXPLOITATION_FEEDS } from '../../core/advisories/exploitation.js';
import { createSnapshot, type FeedState } from '../../core/advisories/snapshot.js';
import type { AdvisorySnapshot } from '../../core/model/vulnerability.js';
import type { Ecosystem } from '../../core/model/ecosystem.js';
import type { OsvCursor } from '../../upstream/feeds/osv-sync.js';
import { unreadableByPackage } from '../../upstream/feeds/unreadable-records.js';
import { type CachedFeed, type FeedName, WHOLE_FEED_ROW } from './cached-feed.js';
import type { LocalSettings } from './local-settings.js';

export type CachedFeeds = Partial<Record<FeedName, CachedFeed>>;

/** It reads the files as it is asked, so they must stay open. */
export function snapshotOf(feeds: CachedFeeds, settings: LocalSettings): AdvisorySnapshot {
  return createSnapshot(
    { npm: stateOf('npm', feeds.npm), nuget: stateOf('nuget', feeds.nuget) },
    { now: Date.now(), maxAgeDays: settings.advisoryMaxAgeDays, shownIn: 'the output of `lockwarden advisories sync`' },
    exploitationOf(feeds, settings),
  );
}

function stateOf(ecosystem: Ecosystem, feed: CachedFeed | undefined): FeedState {
  const error = feed?.header.attempt.error;
  if (!feed?.header.loaded) return { error };
  const { cursor, count, syncedAt } = feed.header.loaded;
  const { newestAt, skipped, unreadable } = cursor as OsvCursor;
  const index = new AdvisoryIndex(ecosystem, {
    get: (name) => (name === WHOLE_FEED_ROW ? undefined : feed.get(name)?.toString().split('\n')),
  });
  return { error, loaded: { index, count, skipped, unreadable: unreadableByPackage(unreadable), newestAt, syncedAt } };
}

function exploitationOf(feeds: CachedFeeds, settings: LocalSettings): Exploitation {
  const names = EXPLOITATION_FEEDS.filter((name) => feeds[name] ?? settings.exploitationUrls[name]);
  return {
    tables: Object.fromEntries(
      names.flatMap((name) => {
        const bytes = feeds[name]?.get(WHOLE_FEED_ROW);
        return bytes ? [[name, new CveTable(bytes)]] : [];
      }),
    ),
    feeds: names.map((name) => {
      const { loaded, attempt } = feeds[name]?.header ?? {};
      return { name, syncedAt: loaded ? new Date(loaded.syncedAt).toISOString() : null, error: attempt?.error ?? null };
    }),
  };
}
