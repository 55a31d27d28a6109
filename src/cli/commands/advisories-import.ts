import { ECOSYSTEMS } from '../../core/model/ecosystem.js';
import { openImport } from '../../upstream/feeds/osv-import.js';
import { defineCommand } from '../command.js';
import { ABOUT_STORES, defaultStore, INTO } from '../operator/advisory-store.js';
import { say } from '../terminal.js';

export const command = defineCommand({
  operands: ['<folder or zip>'],
  details: `Takes a zip of OSV's export, a folder of such zips, or a folder with npm/all.zip and NuGet/all.zip. Each
ecosystem found replaces what is held for it.\n${ABOUT_STORES}`,
  options: { into: INTO, force: { help: 'Take a zip that is older than what is held, or that has shrunk' } },
  examples: ['lockwarden advisories import /media/usb/osv', 'lockwarden advisories import all.zip --into cache'],
  async run({ into = defaultStore(), force = false }, [path = '']) {
    const sources = await openImport(path);
    for (const ecosystem of ECOSYSTEMS) {
      if (!sources[ecosystem]) say(`${path} has no ${ecosystem} export, so those advisories stay as they are.`);
    }
    if (into === 'cache') return (await import('../operator/import-into-cache.js')).importIntoCache(sources, force);
    return (await import('../operator/update-service.js')).importIntoService(sources, force);
  },
});
