import { Failure } from '../../core/model/errors.js';
import { type SyncAttempt, withAttempt } from '../../modules/advisories/feed.queries.js';
import { storeFeed, type StoreOptions } from '../../modules/advisories/store-feed.js';
import { withManualSyncLock } from '../../modules/advisories/sync-lock.js';
import type { Settings } from '../../platform/config/settings.js';
import type { Database } from '../../platform/database/database.js';
import { type FeedSource, openSourceOf } from '../../upstream/feeds/feed-source.js';
import { FEED_NAMES, type FeedName, isExploitation, labelOf, locationOf } from '../../upstream/feeds/feeds.js';
import { type ImportSources, refuseWorseImport } from '../../upstream/feeds/osv-import.js';
import { type Acceptance, acceptanceBy } from '../../upstream/feeds/shrinkage.js';
import { OperatorHttpClient } from '../../upstream/http/operator-http-client.js';
import { EXIT } from '../exit-status.js';
import { Progress } from '../progress.js';
import { plain, print, say } from '../terminal.js';
import { serviceSettings, withServiceDatabase } from './service-database.js';

type Sources = Partial<Record<FeedName, FeedSource>>;

export async function syncService(force: boolean): Promise<number> {
  const settings = serviceSettings();
  const http = new OperatorHttpClient();
  try {
    const sources: Sources = {};
    for (const feed of FEED_NAMES) {
      const location = locationOf(settings, feed);
      if (location) sources[feed] = openSourceOf(feed, location, http);
    }
    if (Object.keys(sources).length === 0) {
      throw new Failure('invalid', 'There is nothing to sync from: unset OFFLINE, or set OSV_URL.');
    }
    if (!settings.osvUrl) say('OFFLINE is set and OSV_URL is not, so the advisories stay as they are.');
    return await update(settings, sources, acceptanceBy('sync', 'service', force));
  } finally {
    await http.close();
  }
}

export async function importIntoService(sources: ImportSources, force: boolean): Promise<number> {
  const settings = serviceSettings();
  const acceptance = acceptanceBy('import', 'service', force);
  const status = await update(settings, sources, acceptance, force ? undefined : refuseWorseImport);
  if (FEED_NAMES.some((feed) => sources[feed] && locationOf(settings, feed))) {
    say(
      "The service's next good sync replaces an import. To stop it, set OFFLINE and no OSV_URL, KEV_URL or EPSS_URL.",
    );
  }
  return status;
}

/** Each feed succeeds or fails alone. */
function update(
  settings: Settings,
  sources: Sources,
  acceptance: Acceptance,
  validate?: StoreOptions['validate'],
): Promise<number> {
  return withServiceDatabase(settings, { create: true }, ({ database, name, signal }) => {
    print(plain(`Updating ${name}`));
    return withManualSyncLock(database.system(), signal, async () => {
      let status: number = EXIT.passed;
      for (const feed of FEED_NAMES) {
        const source = sources[feed];
        if (!source) continue;
        const outcome = withAttempt(database.system(), feed, signal, (attempt) =>
          updateFeed(database, attempt, source, { acceptance, validate, signal }),
        );
        const line = await outcome.catch((error: unknown) => {
          if (!(error instanceof Failure)) throw error;
          status = EXIT.unable;
          return `not updated. ${error.message}`;
        });
        print(plain(`${labelOf(feed)}: ${line}`));
      }
      return status;
    });
  });
}

async function updateFeed(
  database: Database,
  attempt: SyncAttempt,
  source: FeedSource,
  options: StoreOptions,
): Promise<string> {
  const { feed } = attempt;
  if (isExploitation(feed)) return records((await storeFeed(database.system(), attempt, source, options)).count);
  const bar = new Progress(`Reading the ${labelOf(feed)}`);
  bar.update(undefined);
  const onProgress = (done: number, total: number): void => bar.update(done / total, `${done} of ${total} records`);
  const outcome = storeFeed(database.system(), attempt, source, { ...options, onProgress });
  const { count, written, skipped } = await outcome.finally(() => bar.finish());
  return `${records(count)}, ${written.toLocaleString('en')} changed${skipped > 0 ? `, ${skipped} unreadable` : ''}`;
}

function records(count: number): string {
  return `${count.toLocaleString('en')} ${count === 1 ? 'record' : 'records'}`;
}
