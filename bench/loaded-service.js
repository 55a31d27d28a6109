import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { ServiceProcess } from '../test/support/service-process.js';

const UNLIMITED = '1000000000';

/** Starts the built service on a new embedded database, and resolves once it has imported a folder's OSV export. */
export async function startLoadedService(advisories, env = {}) {
  const dataDir = mkdtempSync(join(tmpdir(), 'lockwarden-'));
  const apiKey = randomUUID();
  const settings = {
    DATA_DIR: dataDir,
    OSV_URL: resolve(advisories),
    ADVISORY_MAX_AGE_DAYS: '0',
    BOOTSTRAP_API_KEY: apiKey,
    RATE_LIMIT_AUDIT: UNLIMITED,
    RATE_LIMIT_SBOM: UNLIMITED,
    ...env,
  };
  const service = new ServiceProcess(settings);
  const { url } = await service.ready();
  for (;;) {
    const { source, feeds } = (await (await fetch(`${url}/api/health`)).json()).advisories;
    if (source === 'osv') break;
    const failed = feeds.find(({ error }) => error);
    if (failed) throw new Error(`${failed.name} did not load: ${failed.error}`);
    await setTimeout(200);
  }
  const dispose = async () => {
    await service.stop();
    rmSync(dataDir, { recursive: true, force: true });
  };
  return { url, apiKey, pid: service.child.pid, dispose };
}
