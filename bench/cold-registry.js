// Measures audits with an empty registry cache, and on the next day. It needs Linux. docs/benchmarks.md has the method.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLI, ServiceProcess } from '../test/support/service-process.js';
import { audit } from './clients.js';
import { packument, startDistantRegistry } from './distant-registry.js';
import { requestBody } from './lockfiles.js';
import { report, timed } from './timing.js';

const [PACKAGES, DELAY_MS, SAMPLE_MS, SETTLE_MS] = [1600, 150, 10, 5000];
/** A longer deadline lets a busy machine measure the downloads, the memory and the processor time. */
const { REGISTRY_DEADLINE_MS } = process.env;
const NEXT_DAY = { NODE_OPTIONS: '--import=data:text/javascript,{const{now}=Date;Date.now=()=>now()+864e5}' };

const [usual, large] = [packument(50, 50), packument(3000, 320)];
const packumentOf = (name) => (name.startsWith('large') ? large : usual);
const registry = await startDistantRegistry(packumentOf, DELAY_MS);
const scratch = mkdtempSync(join(tmpdir(), 'lockwarden-bench-'));
const apiKey = randomUUID();

const namesOf = (count, nameAt) => Array.from({ length: count }, (_, at) => nameAt(at));
const project = namesOf(PACKAGES, (at) => `${at % 100 === 99 ? 'large' : 'usual'}-${at}`);

function lockfileOf(names) {
  const entries = names.map((name) => [`node_modules/${name}`, { version: '1.0.0' }]);
  return JSON.stringify({ lockfileVersion: 3, packages: { '': {}, ...Object.fromEntries(entries) } });
}

const unknownIn = (names, { reports }) =>
  names.length -
  reports.filter((each) => each.license === 'MIT' && each.latestVersion === packumentOf(each.id).latest).length;

async function withService(folder, env, work) {
  const settings = { DATA_DIR: join(scratch, folder), BOOTSTRAP_API_KEY: apiKey, NPM_REGISTRY_URL: registry.url };
  const service = new ServiceProcess({ ...settings, REGISTRY_DEADLINE_MS, ...env });
  try {
    const { url } = await service.ready();
    await work((names) => audit({ url, apiKey }, requestBody(lockfileOf(names))), service);
  } finally {
    await service.stop();
  }
}

function scan(names, more) {
  const tree = join(scratch, 'tree');
  mkdirSync(tree, { recursive: true });
  writeFileSync(join(tree, 'package-lock.json'), lockfileOf(names));
  const env = {
    OFFLINE: 'true',
    REGISTRY_DEADLINE_MS,
    NPM_REGISTRY_URL: registry.url,
    LOCKWARDEN_CACHE_DIR: join(scratch, 'cache'),
    ...more,
  };
  return new Promise((resolve, reject) => {
    // With the starter advisories, a scan that works still ends with an error status.
    execFile(process.execPath, [CLI, 'scan', tree, '--format', 'json'], { env, maxBuffer: 1e8 }, (error, stdout) =>
      stdout ? resolve(JSON.parse(stdout)) : reject(error),
    );
  });
}

async function measureAudit(label, run, expectedDownloads) {
  Object.assign(registry.sent, { documents: 0, unchanged: 0 });
  let result;
  const ms = await timed(async () => (result = await run(project)));
  console.log(`${label}: ${(ms / 1000).toFixed(1)} s, ${registry.sent.unchanged} answers of 304`);
  report('  Packages left unknown', unknownIn(project, result), (count) => count === 0, 'none');
  report('  Documents downloaded', registry.sent.documents, (count) => count === expectedDownloads, expectedDownloads);
}

/** Adds the processor time of the event loop's thread, which other work on the machine hardly changes. */
async function measureService(label, run, { child }, expectedDownloads) {
  const used = () => Number.parseInt(readFileSync(`/proc/${child.pid}/schedstat`, 'utf8'), 10) / 1e9;
  const before = used();
  await measureAudit(label, run, expectedDownloads);
  console.log(`  The event loop used ${(used() - before).toFixed(1)} s of processor time`);
}

async function measureLargeDocuments(run, { url, child }) {
  const resident = () => Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1]) / 1024;
  const probe = () => timed(async () => (await fetch(`${url}/api/health/ready`)).arrayBuffer());
  await run(['usual-first']);
  await probe();
  await sleep(SETTLE_MS);
  const before = resident();
  const names = namesOf(10, (at) => `large-${at}`);
  let [peak, slowest] = [before, 0];
  const sampler = setInterval(() => (peak = Math.max(peak, resident())), SAMPLE_MS);
  const auditing = run(names).finally(() => clearInterval(sampler));
  while (!(await Promise.race([auditing, sleep(SAMPLE_MS)]))) slowest = Math.max(slowest, await probe());
  console.log('Ten large documents at once');
  report('  Packages left unknown', unknownIn(names, await auditing), (count) => count === 0, 'none');
  report('  Memory added, in MB', peak - before, (added) => added < 150, 'under 150');
  report('  Slowest readiness check, in ms', slowest, (ms) => ms < 250, 'under 250');
}

try {
  const sizes = `${(usual.bytes / 1e3).toFixed(0)} kB and ${(large.bytes / 1e6).toFixed(0)} MB`;
  console.log(`Node ${process.version}; documents of ${sizes}`);
  await withService('large', {}, measureLargeDocuments);
  await withService('data', {}, (run, service) => measureService('Service, cold', run, service, PACKAGES));
  await withService('data', NEXT_DAY, (run, service) => measureService('Service, next day', run, service, 0));
  await measureAudit('Command, cold', (names) => scan(names), PACKAGES);
  await measureAudit('Command, next day', (names) => scan(names, NEXT_DAY), 0);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
