import { randomUUID } from 'node:crypto';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { DnsServer } from '../../test/support/dns-server.js';
import { startLoopbackServer } from '../../test/support/loopback-server.js';
import { signIn } from '../../test/support/people.js';
import { ADMIN, Client } from '../../test/support/service.js';
import { Caller } from './caller.js';
import { awaitQuiet, awaitRecovery, checkRecords } from './checks.js';
import { inflict, planRounds } from './faults.js';
import { Fleet } from './fleet.js';
import { Network } from './network.js';
import { subscribeReceiver } from './receiver.js';
import { startPostgres, startRedis } from './servers.js';
import { Turns } from './turns.js';
import { Workload } from './workload.js';

const SETTINGS = {
  BOOTSTRAP_EMAIL: ADMIN.email,
  BOOTSTRAP_PASSWORD: ADMIN.password,
  BOOTSTRAP_API_KEY: ADMIN.key,
  SECRET_KEY: randomUUID(),
  LOG_LEVEL: 'warn',
  WEBHOOK_BACKOFF_MS: '500',
  PENTEST_CONCURRENT_RUNS: '4',
  PENTEST_REQUESTS_PER_SECOND: '10',
};

const say = (text) => console.log(`${process.uptime().toFixed(1).padStart(6)} s  ${text}`);

/** Fills in `stage`. Whatever is passed to `keep` is closed at the end. */
async function setStage(stage, keep) {
  stage.postgres = keep(await startPostgres(stage.folder));
  stage.redis = keep(await startRedis(stage.folder));
  stage.toPostgres = keep(await Network.to(stage.postgres));
  stage.toRedis = keep(await Network.to(stage.redis));
  stage.dns = keep(await DnsServer.start());
  const page = (_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Shop</h1>');
  stage.site = keep(await startLoopbackServer(page));
  const env = { ...SETTINGS, ...stage.dns.env, DATABASE_URL: stage.toPostgres.url, REDIS_URL: stage.toRedis.url };
  stage.fleet = keep(
    new Fleet({ ...stage, env, servers: [stage.postgres, stage.redis, stage.toPostgres, stage.toRedis] }),
  );
  await stage.fleet.started();
  const { url } = stage.fleet.serving('api')[0];
  stage.session = await signIn({ url, anonymous: new Client({ url }) });
  stage.caller = new Caller(stage);
  stage.person = new Caller(stage, stage.session.headers);
  stage.receiver = keep(await subscribeReceiver(stage));
  stage.turns = await Turns.prepare(stage.postgres);
}

async function play(stage, rounds) {
  const workload = new Workload(stage);
  await workload.prepare();
  workload.start();
  say('The traffic has started');
  let faults = 0;
  const inflictAll = async (planned) => {
    for (const fault of planned) {
      await setTimeout(fault.pauseMs);
      await inflict(stage, fault);
      say(`${(faults += 1)}. ${fault.kind}`);
    }
  };
  for (const { mixed, closing } of rounds) {
    await inflictAll(mixed);
    await stage.fleet.started();
    await inflictAll(closing);
    await awaitRecovery(stage);
    say('All four processes work again');
  }
  await workload.stop();
  await awaitQuiet(stage);
  say('No work is left');
  const figures = await checkRecords(stage, workload);
  await stage.fleet.shutDown();
  for (const [name, count] of Object.entries({ Faults: faults, ...figures })) console.log(`${name}: ${count}`);
}

/** Rejects on Ctrl-C, and at the bound of the whole run. */
function interruption(minutes) {
  return new Promise((_, reject) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => reject(new Error(`Ended by ${signal}.`)));
    void setTimeout(minutes * 60_000).then(() => reject(new Error(`Not done after ${minutes} minutes.`)));
  });
}

/** Says whether it passed. */
export async function runChaos({ seed, short }) {
  const folder = mkdtempSync(join(tmpdir(), 'lockwarden-chaos-'));
  // PostgreSQL may run under another account.
  chmodSync(folder, 0o711);
  const stage = { folder, problems: new Set() };
  const kept = [];
  const keep = (part) => {
    kept.unshift(part);
    return part;
  };
  say(`Seed ${seed}`);
  try {
    const played = setStage(stage, keep).then(() => play(stage, planRounds({ seed, short })));
    await Promise.race([played, interruption(short ? 8 : 20)]);
  } catch (error) {
    stage.problems.add(error.message);
  }
  const problems = [...stage.problems];
  for (const part of kept) await part.close();

  const passed = problems.length === 0;
  rmSync(passed ? folder : join(folder, 'postgres'), { recursive: true, force: true });
  for (const problem of problems) console.error(`PROBLEM ${problem}`);
  say(passed ? 'Passed' : `Failed with seed ${seed}. The logs are in ${folder}`);
  return passed;
}
