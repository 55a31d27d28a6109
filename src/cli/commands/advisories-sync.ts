import { defineCommand } from '../command.js';
import { ABOUT_STORES, defaultStore, INTO } from '../operator/advisory-store.js';

export const command = defineCommand({
  details: `Reads OSV_URL, KEV_URL and EPSS_URL. Exit status 2 if any feed fails.\n${ABOUT_STORES}`,
  options: { into: INTO, force: { help: 'Accept feeds that have shrunk, and measure later ones against them' } },
  examples: [
    'lockwarden advisories sync',
    'OSV_URL=https://mirror.example/osv lockwarden advisories sync --into cache',
  ],
  async run({ into = defaultStore(), force = false }) {
    if (into === 'cache') return (await import('../local/update-cache.js')).updateCache(force);
    return (await import('../operator/update-service.js')).syncService(force);
  },
});
