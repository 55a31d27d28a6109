import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ECOSYSTEMS } from '../../core/ecosystems/lookup.js';
import { readEnvFile } from '../../platform/config/environment.js';
import { DEFAULT_DATA_DIR } from '../../platform/config/settings.js';
import { openImport } from '../../upstream/feeds/osv-import.js';
import { say } from '../terminal.js';

type Store = 'service' | 'cache';

interface Options {
  readonly into?: Store;
  readonly force?: boolean;
}

export async function syncAdvisories({ into = defaultStore(), force = false }: Options): Promise<number> {
  if (into === 'cache') return (await import('../local/update-cache.js')).updateCache(force);
  return (await import('../operator/update-service.js')).syncService(force);
}

export async function importAdvisories(
  path: string,
  { into = defaultStore(), force = false }: Options,
): Promise<number> {
  const sources = await openImport(path);
  for (const ecosystem of ECOSYSTEMS) {
    if (!sources[ecosystem]) say(`${path} has no ${ecosystem} export, so those advisories stay as they are.`);
  }
  if (into === 'cache') return (await import('../operator/import-into-cache.js')).importIntoCache(sources, force);
  return (await import('../operator/update-service.js')).importIntoService(sources, force);
}

export async function downloadAdvisories(): Promise<number> {
  return (await import('../local/download-cache.js')).downloadCache();
}

function defaultStore(): Store {
  const { DATA_DIR, DATABASE_URL } = { ...readEnvFile(), ...process.env };
  const hasService = DATA_DIR?.trim() || DATABASE_URL?.trim() || existsSync(join(DEFAULT_DATA_DIR, 'postgres'));
  return hasService ? 'service' : 'cache';
}
