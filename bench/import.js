// Measures the first scan, the first import and a restart with an export of today's size. It needs Linux.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { CLI, ServiceProcess } from '../test/support/service-process.js';
import { decodeExport, growExport } from './full-size-export.js';
import { median, report, timed } from './timing.js';

const ROUNDS = 3;
const POLL_MS = 100;
const REST_MS = 75_000;
const KEY = randomUUID();

const [exportFolder, lockfilePath, serverUrl] = process.argv.slice(2);
if (!lockfilePath) {
  console.error('Usage: node bench/import.js OSV_FOLDER package-lock.json [POSTGRESQL_URL]');
  process.exit(2);
}

const scratch = mkdtempSync(join(tmpdir(), 'lockwarden-bench-'));
const [osv, project] = ['osv', 'project'].map((name) => join(scratch, name));
const newFolder = () => mkdtempSync(join(scratch, 'run-'));
const SETTINGS = { OFFLINE: 'true', ADVISORY_MAX_AGE_DAYS: '0', BOOTSTRAP_API_KEY: KEY };
const authorization = `Bearer ${KEY}`;
const seconds = (ms) => `${(ms / 1000).toFixed(2)} s`;

function command(words, env) {
  const options = { env: { ...SETTINGS, ...env }, encoding: 'utf8', maxBuffer: Infinity };
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...words], options);
  assert.notEqual(status, 2, stderr);
  return stdout;
}

/** Gives the resident memory of a process and of all that it has started, in megabytes. */
function memoryOf(pid, field = 'VmRSS') {
  const [, kilobytes] = new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'));
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);
  return children.reduce((sum, child) => sum + memoryOf(child, field), Math.round((kilobytes * 1024) / 1e6));
}

/** Waits for the whole export. Returns how long the slowest health check took meanwhile. */
async function untilLoaded({ url }, live) {
  for (let slowest = 0; ; await sleep(POLL_MS)) {
    const start = performance.now();
    const { source, count, feeds } = (await (await fetch(`${url}/api/health`)).json()).advisories;
    slowest = Math.max(slowest, performance.now() - start);
    for (const { error } of feeds) assert.equal(error, null);
    if (source !== 'osv') continue;
    assert.equal(count, live);
    return slowest;
  }
}

async function audit({ url }) {
  const body = JSON.stringify({ filename: 'package-lock.json', content: readFileSync(lockfilePath, 'utf8') });
  const headers = { authorization, 'content-type': 'application/json' };
  return (await fetch(`${url}/api/audit`, { method: 'POST', headers, body })).json();
}

/** Times a start until the first audit has been answered. */
async function restart(env, check) {
  const service = new ServiceProcess(env);
  const ms = await timed(async () => check(await audit(await service.ready())));
  await service.stop();
  return ms;
}

async function round(times, empty) {
  const add = (name, value) => (times[name] ??= []).push(value);
  let live, expected;
  add('floor', await timed(() => (live = decodeExport(osv))));
  const scan = (env) => JSON.parse(command(['scan', project, '--format', 'json'], env));
  add('scan', await timed(() => (expected = scan({ OSV_URL: osv, LOCKWARDEN_CACHE_DIR: newFolder() }))));
  const check = ({ advisories, vulnerabilityCount }) =>
    assert.deepEqual([advisories.count, vulnerabilityCount], [live, expected.vulnerabilityCount]);
  check(expected);

  const env = { ...SETTINGS, DATA_DIR: newFolder(), OSV_URL: osv };
  const service = await new ServiceProcess(env).ready();
  add('import', await timed(async () => add('slowest', await untilLoaded(service, live))));
  add('peak', memoryOf(service.child.pid, 'VmHWM'));
  const runner = { LOCKWARDEN_CACHE_DIR: newFolder() };
  const access = { LOCKWARDEN_URL: service.url, LOCKWARDEN_API_KEY: KEY };
  add('download', await timed(() => command(['advisories', 'download'], { ...runner, ...access })));
  check(scan(runner));
  const response = await fetch(`${service.url}/api/advisories/download`, { headers: { authorization } });
  add('bytes', (await response.arrayBuffer()).byteLength);
  await service.stop();

  add('emptyRestart', await restart(empty, ({ advisories }) => assert.equal(advisories.source, 'starter')));
  add('restart', await restart(env, check));
  add('coldRestart', await restart({ ...env, TMPDIR: newFolder() }, check));
  return live;
}

async function atRestOnServer(live) {
  const admin = new pg.Client(serverUrl);
  const name = `lockwarden_bench_${Date.now()}`;
  await admin.connect();
  await admin.query(`create database ${name}`);
  const DATABASE_URL = Object.assign(new URL(serverUrl), { pathname: name }).href;
  const service = new ServiceProcess({ ...SETTINGS, DATABASE_URL, SECRET_KEY: KEY, OSV_URL: osv });
  try {
    await service.ready();
    console.log(`First import on PostgreSQL: ${seconds(await timed(() => untilLoaded(service, live)))}`);
    await audit(service);
    await sleep(REST_MS);
    report('Megabytes at rest on PostgreSQL', memoryOf(service.child.pid), (megabytes) => megabytes <= 300, '≤ 300');
  } finally {
    await service.stop();
    await admin.query(`drop database ${name}`);
    await admin.end();
  }
}

try {
  console.log(`The npm zip has ${(growExport(exportFolder, osv) / 1e6).toFixed(0)} MB`);
  mkdirSync(project);
  copyFileSync(lockfilePath, join(project, 'package-lock.json'));
  const empty = { ...SETTINGS, DATA_DIR: newFolder() };
  await restart(empty, () => undefined);
  const times = {};
  let live;
  for (let count = 0; count < ROUNDS; count++) live = await round(times, empty);

  const of = (name) => median(times[name]);
  console.log(`Unzipping and decoding ${live} advisories: ${seconds(of('floor'))}`);
  console.log(`First scan: ${seconds(of('scan'))}`);
  console.log(
    `First import: ${seconds(of('import'))}, ${of('peak')} MB at the peak, ${seconds(of('slowest'))} at worst`,
  );
  console.log(`Restart: ${seconds(of('restart'))}, and ${seconds(of('emptyRestart'))} with no advisories`);
  console.log(`Restart with an empty temporary folder: ${seconds(of('coldRestart'))}`);
  console.log(`Download: ${seconds(of('download'))} for ${(of('bytes') / 1e6).toFixed(1)} MB`);
  report('First scan ÷ floor', of('scan') / of('floor'), (ratio) => ratio <= 2, '≤ 2');
  report('First import ÷ floor', of('import') / of('floor'), (ratio) => ratio <= 4, '≤ 4');
  report('Restart ÷ empty restart', of('restart') / of('emptyRestart'), (ratio) => ratio <= 1.3, '≤ 1.3');
  if (serverUrl) await atRestOnServer(live);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
