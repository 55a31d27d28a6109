// Measures the four speed targets of an audit beside Trivy, in one run. docs/benchmarks.md describes the method.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, copyFileSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual, parseArgs } from 'node:util';
import { CLI } from '../test/support/service-process.js';
import { audit, runClients, warmUp } from './clients.js';
import { startRegistry } from './fake-registry.js';
import { startLoadedService } from './loaded-service.js';
import { multiplied, requestBody, smallLockfiles, versionsByName, withOneMorePackage } from './lockfiles.js';
import { median, report, timed } from './timing.js';

const USAGE = `Usage: npm run bench -- --advisories FOLDER --lockfile package-lock.json --trivy COMMAND [--rounds 15]
Trivy is run as COMMAND FOLDER OUT.json, with the lockfile alone in FOLDER.`;
const AUDITS_PER_ROUND = 5;
const WARM_UP_AUDITS = 20;
const CLIENTS = 50;
const THROUGHPUT_ROUNDS = 3;
const THROUGHPUT_SECONDS = 3;
/** A real registry lists many versions of a package besides the installed one. */
const OTHER_VERSIONS = 50;

const text = { type: 'string' };
const { values: options } = parseArgs({
  options: { advisories: text, lockfile: text, trivy: text, rounds: { ...text, default: '15' } },
});
if (!options.advisories || !options.lockfile || !options.trivy || !(Number(options.rounds) >= 1)) {
  console.error(USAGE);
  process.exit(2);
}

const scratch = mkdtempSync(join(tmpdir(), 'lockwarden-bench-'));
const tree = join(scratch, 'tree');
mkdirSync(tree);
copyFileSync(options.lockfile, join(tree, 'package-lock.json'));

const lockfile = JSON.parse(readFileSync(options.lockfile, 'utf8'));
const large = multiplied(lockfile, 10);
const [nextBody, nextLargeBody] = [lockfile, large].map(withOneMorePackage);
const registry = { NPM_REGISTRY_URL: await startRegistry(versionsByName(large), OTHER_VERSIONS) };
const service = await startLoadedService(options.advisories, registry);

async function run(command, words, env, statuses) {
  const stdout = openSync(join(scratch, 'stdout'), 'w');
  const child = spawn(command, words, { env: { PATH: process.env.PATH, ...env }, stdio: ['ignore', stdout, 'pipe'] });
  closeSync(stdout);
  const [errors, [status]] = await Promise.all([child.stderr.toArray(), once(child, 'close')]);
  if (!statuses.includes(status)) throw new Error(`${command} ended with ${status}: ${errors.join('')}`);
}

const standalone = {
  ...registry,
  OFFLINE: 'true',
  OSV_URL: resolve(options.advisories),
  ADVISORY_MAX_AGE_DAYS: '0',
  LOCKWARDEN_CACHE_DIR: join(scratch, 'cache'),
};
const scan = () => run(process.execPath, [CLI, 'scan', tree, '--format', 'json'], standalone, [0, 1]);
const trivy = () => run(options.trivy, [tree, join(scratch, 'trivy.json')], {}, [0]);

/** Fills every cache, and checks that the service and the command give the same reports. */
async function prepare() {
  await trivy();
  await scan();
  const scanned = JSON.parse(readFileSync(join(scratch, 'stdout'), 'utf8'));
  const largeResult = await warmUp(service, nextLargeBody());
  const result = await warmUp(service, requestBody(readFileSync(options.lockfile, 'utf8')));
  if (!isDeepStrictEqual(result.reports, scanned.reports)) throw new Error('The service and the command disagree.');
  for (let call = 0; call < WARM_UP_AUDITS; call += 1) await audit(service, nextBody());

  const counts = ({ packageCount, vulnerabilityCount }) =>
    `${packageCount} packages and ${vulnerabilityCount} findings`;
  console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}; ${result.advisories.count} advisories`);
  console.log(`The lockfile has ${counts(result)}; the large one has ${counts(largeResult)}.`);
}

/** The calls are interleaved, so that a slow moment of the machine affects all alike. */
async function measureTimes() {
  const times = { trivy: [], scan: [], service: [], large: [] };
  const timeAudit = (body) => timed(() => audit(service, body));
  for (let round = 0; round < Number(options.rounds); round += 1) {
    times.trivy.push(await timed(trivy));
    times.scan.push(await timed(scan));
    for (let call = 0; call < AUDITS_PER_ROUND; call += 1) times.service.push(await timeAudit(nextBody()));
    times.large.push(await timeAudit(nextLargeBody()));
  }
  return medians(times);
}

async function measureRates() {
  const calls = { me: { path: '/api/auth/me' }, small: { path: '/api/audit', bodies: smallLockfiles(lockfile) } };
  const rates = { me: [], small: [] };
  for (const call of Object.values(calls)) await runClients(service, call, CLIENTS, 1);
  for (let round = 0; round < THROUGHPUT_ROUNDS; round += 1) {
    for (const [name, call] of Object.entries(calls)) {
      rates[name].push((await runClients(service, call, CLIENTS, THROUGHPUT_SECONDS)).perSecond);
    }
  }
  return medians(rates);
}

const medians = (samples) => Object.fromEntries(Object.entries(samples).map(([name, each]) => [name, median(each)]));

try {
  await prepare();
  const ms = await measureTimes();
  const rate = await measureRates();
  console.log(`Trivy                       ${ms.trivy.toFixed(0)} ms`);
  console.log(`Audit by the service        ${ms.service.toFixed(1)} ms`);
  console.log(`Standalone scan             ${ms.scan.toFixed(0)} ms`);
  console.log(`Audit of the large lockfile ${ms.large.toFixed(0)} ms`);
  console.log(`GET /api/auth/me            ${rate.me.toFixed(0)} a second`);
  console.log(`Small audits                ${rate.small.toFixed(0)} a second`);
  report('Trivy / service', ms.trivy / ms.service, (ratio) => ratio >= 5, 'at least 5');
  report('Standalone scan / Trivy', ms.scan / ms.trivy, (ratio) => ratio <= 1.1, 'at most 1.1');
  report('Large lockfile / lockfile', ms.large / ms.service, (ratio) => ratio <= 15, 'at most 15');
  report('Small audits / me', rate.small / rate.me, (ratio) => ratio >= 1 / 3, 'at least a third');
} finally {
  await service.dispose();
  rmSync(scratch, { recursive: true, force: true });
}
