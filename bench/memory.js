// Reports the resident memory of a service and its workers while it audits small and large lockfiles. It needs Linux.
import { readFileSync } from 'node:fs';
import { runClients, warmUp } from './clients.js';
import { startRegistry } from './fake-registry.js';
import { startLoadedService } from './loaded-service.js';
import { multiplied, requestBody, smallLockfiles, versionsByName } from './lockfiles.js';
import { median } from './timing.js';

const [SMALL_CLIENTS, LARGE_CLIENTS, SAMPLE_MS] = [50, 2, 50];

const [advisories, lockfilePath, seconds = '120'] = process.argv.slice(2);
if (!lockfilePath) {
  console.error('Usage: node bench/memory.js OSV_FOLDER package-lock.json [SECONDS]');
  process.exit(2);
}

function residentMegabytes(pid) {
  try {
    return Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
  } catch {
    // The process has ended.
    return 0;
  }
}

function sample(pid) {
  const workers = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
  return { service: residentMegabytes(pid), workers: workers.reduce((sum, each) => sum + residentMegabytes(each), 0) };
}

const lockfile = JSON.parse(readFileSync(lockfilePath, 'utf8'));
const large = multiplied(lockfile, 10);
const largeBody = requestBody(JSON.stringify(large, null, 2));
const service = await startLoadedService(advisories, { NPM_REGISTRY_URL: await startRegistry(versionsByName(large)) });
const samples = [];
let timer;
try {
  await warmUp(service, largeBody);
  timer = setInterval(() => samples.push(sample(service.pid)), SAMPLE_MS);
  const load = (bodies, clients) => runClients(service, { path: '/api/audit', bodies }, clients, Number(seconds));
  const runs = await Promise.all([load(smallLockfiles(lockfile), SMALL_CLIENTS), load([largeBody], LARGE_CLIENTS)]);
  const [small, big] = runs.map(({ times }) => `${times.length} (median ${median(times).toFixed(0)} ms)`);
  console.log(
    `Node ${process.version}. Small audits: ${small}. Audits of ${(largeBody.length / 1e6).toFixed(0)} MB: ${big}.`,
  );
  for (const name of ['service', 'workers']) {
    const values = samples.map((each) => each[name]);
    const fifth = (at) => median(values.slice((at * values.length) / 5, ((at + 1) * values.length) / 5)).toFixed(0);
    const peak = Math.max(...values).toFixed(0);
    console.log(
      `Memory of the ${name}: ${fifth(1)} MB in the second fifth, ${fifth(4)} MB in the last; peak ${peak} MB`,
    );
  }
} finally {
  clearInterval(timer);
  await service.dispose();
}
