import { EXPLOITATION_FEEDS } from '../../core/advisories/exploitation.js';
import type { Ecosystem } from '../../core/model/ecosystem.js';
import { ECOSYSTEMS } from '../../core/ecosystems/lookup.js';
import { Failure } from '../../core/model/errors.js';
import { ManualSync } from '../../modules/advisories/manual-sync.js';
import type { StoreOsvOptions } from '../../modules/advisories/store-feeds.js';
import type { Settings } from '../../platform/config/settings.js';
import { type FeedSource, openFeedFile, openFeedSource } from '../../upstream/feeds/feed-source.js';
import { type ImportSources, refuseWorseImport } from '../../upstream/feeds/osv-import.js';
import { type Acceptance, acceptanceBy } from '../../upstream/feeds/shrinkage.js';
import { OperatorHttpClient } from '../../upstream/http/operator-http-client.js';
import { EXIT } from '../command.js';
import { feedLabel, FEED_NAMES, type FeedName, isExploitation } from '../local/cached-feed.js';
import { Progress } from '../progress.js';
import { plain, print, say } from '../terminal.js';
import { serviceSettings, withServiceDatabase } from './service-database.js';

type Sources = Partial<Record<FeedName, FeedSource>>;

export async function syncService(force: boolean): Promise<number> {
  const settings = serviceSettings();
  const http = new OperatorHttpClient();
  try {
    const sources: Sources = {};
    for (const ecosystem of ECOSYSTEMS) if (settings.osvUrl) sources[ecosystem] = openFeedSource(settings.osvUrl, http);
    for (const feed of EXPLOITATION_FEEDS) {
      const location = settings.exploitationUrls[feed];
      if (location) sources[feed] = openFeedFile(location, http);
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
  if (settings.osvUrl) say("The service's next good sync replaces an import. To stop it, set OFFLINE and no OSV_URL.");
  return status;
}

/** Each feed succeeds or fails alone. */
function update(
  settings: Settings,
  sources: Sources,
  acceptance: Acceptance,
  vet?: StoreOsvOptions['vet'],
): Promise<number> {
  return withServiceDatabase(settings, { create: true }, ({ database, name, signal }) => {
    print(plain(`Updating ${name}`));
    return ManualSync.run(database, signal, async (sync) => {
      let status: number = EXIT.passed;
      for (const feed of FEED_NAMES) {
        const source = sources[feed];
        if (!source) continue;
        const outcome = isExploitation(feed)
          ? sync.exploitation(source, feed, acceptance).then(records)
          : updateAdvisories(sync, source, feed, { acceptance, vet });
        const line = await outcome.catch((error: unknown) => {
          if (!(error instanceof Failure)) throw error;
          status = EXIT.unable;
          return `not updated. ${error.message}`;
        });
        print(plain(`${feedLabel(feed)}: ${line}`));
      }
      return status;
    });
  });
}

async function updateAdvisories(
  sync: ManualSync,
  source: FeedSource,
  ecosystem: Ecosystem,
  guards: Pick<StoreOsvOptions, 'acceptance' | 'vet'>,
): Promise<string> {
  const bar = new Progress(`Reading the ${feedLabel(ecosystem)}`);
  bar.update(undefined);
  const onProgress = (done: number, total: number): void => bar.update(done / total, `${done} of ${total} records`);
  const { liveCount, written, cursor } = await sync
    .osv(source, ecosystem, { ...guards, onProgress })
    .finally(() => bar.finish());
  const skipped = cursor.skipped > 0 ? `, ${cursor.skipped} unreadable` : '';
  return `${records(liveCount)}, ${written.toLocaleString('en')} changed${skipped}`;
}

function records(count: number): string {
  return `${count.toLocaleString('en')} ${count === 1 ? 'record' : 'records'}`;
}
