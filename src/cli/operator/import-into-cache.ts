import { ECOSYSTEMS } from '../../core/ecosystems/lookup.js';
import { Failure } from '../../core/model/errors.js';
import { labelOf } from '../../upstream/feeds/feeds.js';
import { type ImportSources, previewImport, refuseWorseImport } from '../../upstream/feeds/osv-import.js';
import type { OsvCursor } from '../../upstream/feeds/osv-sync.js';
import { EXIT } from '../exit-status.js';
import { openFeed } from '../local/cached-feed.js';
import { localSettings } from '../local/local-settings.js';
import { updateCache } from '../local/update-cache.js';
import { plain, print } from '../terminal.js';

export async function importIntoCache(sources: ImportSources, force: boolean): Promise<number> {
  const settings = localSettings(process.env);
  const accepted = { ...sources };
  let refused = false;
  for (const ecosystem of ECOSYSTEMS) {
    const source = sources[ecosystem];
    if (!source) continue;
    const feed = force ? undefined : openFeed(settings, ecosystem);
    const stored = feed?.header.loaded?.cursor as OsvCursor | undefined;
    feed?.close();
    try {
      if (stored) refuseWorseImport(await previewImport(source, ecosystem), stored);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      print(plain(`${labelOf(ecosystem)}: not updated in the local cache. ${error.message}`));
      delete accepted[ecosystem];
      refused = true;
    }
  }
  const status = Object.keys(accepted).length > 0 ? await updateCache(force, accepted) : EXIT.unable;
  return refused ? EXIT.unable : status;
}
