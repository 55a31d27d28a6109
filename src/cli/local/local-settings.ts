import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import type { Variables } from '../../platform/config/environment.js';
import { Settings } from '../../platform/config/settings.js';
import { REGISTRY_CLIENTS } from '../../upstream/registries/registry-clients.js';

/** A pipeline's PORT or DATABASE_URL belongs to the project under test, so only these are read. */
const SHARED_WITH_SERVICE = [
  'OFFLINE',
  'OSV_URL',
  'KEV_URL',
  'EPSS_URL',
  'ADVISORY_SYNC_SECONDS',
  'ADVISORY_MAX_AGE_DAYS',
  ...Object.values(REGISTRY_CLIENTS).map(({ setting }) => setting),
  'PRIVATE_REGISTRIES',
  'REGISTRY_DEADLINE_MS',
];
/** Longer than the service's, which goes on fetching after it has answered. */
const REGISTRY_DEADLINE_MS = '30000';

export interface LocalSettings extends Settings {
  readonly cacheDir: string;
}

/** `.env` is not read: it is part of the tree being scanned. */
export function localSettings(env: Variables): LocalSettings {
  const variables = Object.fromEntries(SHARED_WITH_SERVICE.map((name) => [name, env[name]?.trim()]));
  variables.REGISTRY_DEADLINE_MS ||= REGISTRY_DEADLINE_MS;
  return Object.assign(new Settings(variables), { cacheDir: cacheDirOf(env, process.platform) });
}

export function cacheDirOf(env: Variables, platform: NodeJS.Platform): string {
  const chosen = env.LOCKWARDEN_CACHE_DIR?.trim();
  if (chosen) return resolve(chosen);
  if (env.XDG_CACHE_HOME && isAbsolute(env.XDG_CACHE_HOME)) return join(env.XDG_CACHE_HOME, 'lockwarden');
  if (platform === 'win32') return join(env.LOCALAPPDATA || join(homedir(), 'AppData', 'Local'), 'lockwarden', 'Cache');
  return join(homedir(), platform === 'darwin' ? 'Library/Caches' : '.cache', 'lockwarden');
}
