// Imports ten times an OSV export into the embedded database, audits meanwhile, and restarts. It needs Linux.
import { randomUUID } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ServiceProcess } from '../test/support/service-process.js';
import { multiplyExport } from './multiply-export.js';

const TIMES = 10;
const LIMITS = { importSeconds: 180, peakMegabytes: 1200, restartSeconds: 15 };
const GIVE_UP_SECONDS = 900;
const AUDIT_PAUSE_MS = 200;
const KEY = randomUUID();

const [exportFolder, lockfilePath] = process.argv.slice(2);
if (!exportFolder) {
  console.error('Usage: node bench/import.js <OSV export folder> [package-lock.json to audit meanwhile]');
  process.exit(2);
}

const content = readFileSync(lockfilePath ?? new URL('../package-lock.json', import.meta.url), 'utf8');
const auditBody = JSON.stringify({ filename: 'package-lock.json', content });
const secondsSince = (start) => (performance.now() - start) / 1000;

function megabytes(service, field) {
  const status = readFileSync(`/proc/${service.child.pid}/status`, 'utf8');
  return Math.round((Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)[1]) * 1024) / 1e6);
}

async function audit(service) {
  const start = performance.now();
  const response = await fetch(`${service.url}/api/audit`, {
    method: 'POST',
    headers: { authorization: `Bearer ${KEY}`, 'content-type': 'application/json' },
    body: auditBody,
  });
  const text = await response.text();
  const ms = performance.now() - start;
  if (!response.ok) throw new Error(`An audit answered ${response.status}: ${text}`);
  return { ms, ...JSON.parse(text) };
}

/** Audits until every feed has been synced after the given time. */
async function auditUntilSynced(service, since) {
  const start = performance.now();
  const latencies = [];
  while (secondsSince(start) < GIVE_UP_SECONDS) {
    const result = await audit(service);
    latencies.push(result.ms);
    const { feeds } = result.advisories;
    const failed = feeds.find(({ error }) => error);
    if (failed) throw new Error(`${failed.name}: ${failed.error}\n${service.stderr}`);
    if (feeds.every(({ syncedAt }) => Date.parse(syncedAt) > since)) {
      latencies.sort((a, b) => a - b);
      const [median, worst] = [latencies[latencies.length >> 1], latencies.at(-1)].map(Math.round);
      const audits = `${latencies.length} audits of ${result.packageCount} packages: median ${median} ms, worst ${worst} ms`;
      return { seconds: secondsSince(start), audits, result };
    }
    await sleep(AUDIT_PAUSE_MS);
  }
  throw new Error(`The sync had not ended after ${GIVE_UP_SECONDS} s.`);
}

const scratch = mkdtempSync(join(tmpdir(), 'lockwarden-bench-'));
const env = {
  DATA_DIR: join(scratch, 'data'),
  OSV_URL: join(scratch, 'osv'),
  BOOTSTRAP_API_KEY: KEY,
  RATE_LIMIT_AUDIT: '1000000',
};
let service;
try {
  const { records, live } = await multiplyExport(exportFolder, env.OSV_URL, TIMES);
  console.log(`Generated ${records} records, ${live} of them live`);

  service = await new ServiceProcess(env).ready();
  const first = await auditUntilSynced(service, 0);
  const importPeak = megabytes(service, 'VmHWM');
  console.log(`First import: ${first.seconds.toFixed(1)} s, peak RSS ${importPeak} MB; ${first.audits}`);
  await service.stop();

  // A zip that looks new makes the restarted service compare every record with what it holds.
  for (const folder of ['npm', 'NuGet']) utimesSync(join(env.OSV_URL, folder, 'all.zip'), new Date(), new Date());
  const [restartedAt, start] = [Date.now(), performance.now()];
  service = await new ServiceProcess(env).ready();
  const { advisories, vulnerabilityCount } = await audit(service);
  const restartSeconds = secondsSince(start);
  console.log(`Restart: ${restartSeconds.toFixed(1)} s to the first audit, RSS ${megabytes(service, 'VmRSS')} MB`);

  const again = await auditUntilSynced(service, restartedAt);
  const passPeak = megabytes(service, 'VmHWM');
  console.log(`Full pass: ${again.seconds.toFixed(1)} s, peak RSS ${passPeak} MB; ${again.audits}`);

  const faults = [
    first.seconds > LIMITS.importSeconds && `the import took over ${LIMITS.importSeconds} s`,
    Math.max(importPeak, passPeak) > LIMITS.peakMegabytes && `memory passed ${LIMITS.peakMegabytes} MB`,
    restartSeconds > LIMITS.restartSeconds && `the restart took over ${LIMITS.restartSeconds} s`,
    advisories.count !== live && `the restart had ${advisories.count} advisories`,
    vulnerabilityCount !== first.result.vulnerabilityCount && 'the restart changed the findings',
  ].filter(Boolean);
  console.log(faults.length > 0 ? `Failed: ${faults.join('; ')}` : 'All limits hold');
  process.exitCode = faults.length > 0 ? 1 : 0;
} finally {
  await service?.stop();
  rmSync(scratch, { recursive: true, force: true });
}
