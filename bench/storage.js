// Measures the embedded database's size under churn, then times a backup while it serves, and a restore.
// node bench/storage.js OSV_FOLDER LOCKFILE [MINUTES]
import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { CLI } from '../test/support/service-process.js';
import { startLoadedService } from './loaded-service.js';

const STEPS = 6;
const [advisories, lockfile, minutes = '6'] = process.argv.slice(2);
const manifest = { filename: basename(lockfile), content: readFileSync(lockfile, 'utf8') };
const scratch = mkdtempSync(join(tmpdir(), 'lockwarden-'));
const [DATA_DIR, file] = [join(scratch, 'data'), join(scratch, 'backup')];
const service = await startLoadedService(advisories, { DATA_DIR, RATE_LIMIT_SCAN: '1000000000' });

async function call(method, path, body) {
  const headers = { authorization: `Bearer ${service.apiKey}`, 'content-type': 'application/json' };
  const response = await fetch(`${service.url}/api${path}`, { method, headers, body: JSON.stringify(body) });
  const text = await response.text();
  if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
  return text;
}

function megabytes(part) {
  const folder = join(DATA_DIR, 'postgres', part);
  const sizeOf = (name) => statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0;
  return readdirSync(folder, { recursive: true }).reduce((sum, name) => sum + sizeOf(name) / 1e6, 0);
}

async function secondsOf(command, dataDir) {
  const start = performance.now();
  const env = { DATA_DIR: dataDir, OFFLINE: 'true' };
  const { stdout } = await promisify(execFile)(process.execPath, [CLI, command, file], { env, cwd: scratch });
  return `${((performance.now() - start) / 1000).toFixed(1)} s. ${stdout.trim()}`;
}

try {
  const sizes = [megabytes('base')];
  console.log(`Before: tables ${sizes[0].toFixed(1)} MB`);
  for (let step = 1, rounds = 0; step <= STEPS; step++) {
    for (const end = Date.now() + (Number(minutes) * 60_000) / STEPS; Date.now() < end; rounds++) {
      const { id } = JSON.parse(await call('POST', '/projects', { name: `churn-${rounds}`, manifest }));
      await call('POST', `/projects/${id}/scan`);
      await call('DELETE', `/projects/${id}`);
    }
    sizes.push(megabytes('base'));
    const log = megabytes('pg_wal').toFixed(0);
    console.log(`Step ${step} of ${STEPS}: ${rounds} projects, tables ${sizes.at(-1).toFixed(1)} MB, log ${log} MB`);
  }
  // Without vacuuming, the second half would add as much as the first.
  const middle = sizes[Math.floor(sizes.length / 2)];
  if (sizes.at(-1) - middle > (middle - sizes[0]) / 2) process.exitCode = 1;

  let [worst, done] = [0, false];
  const backup = secondsOf('backup', DATA_DIR).finally(() => (done = true));
  while (!done) {
    const start = performance.now();
    await call('GET', '/projects');
    worst = Math.max(worst, performance.now() - start);
    await setTimeout(50);
  }
  console.log(`Backup: ${await backup} ${(statSync(file).size / 1e6).toFixed(1)} MB`);
  console.log(`Slowest request meanwhile: ${worst.toFixed(0)} ms`);
  console.log(`Restore: ${await secondsOf('restore', join(scratch, 'restored'))}`);
} finally {
  await service.dispose();
  rmSync(scratch, { recursive: true, force: true });
}
