import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { auditWorkersOf } from '../../test/support/audit-workers.js';
import { ADMIN, Client } from '../../test/support/service.js';
import { MANIFEST } from './workload.js';

const signalling =
  (role, signal) =>
  async ({ fleet }, { choice }) => {
    while (fleet.serving(role).length === 0) await Promise.race([fleet.started(), setTimeout(100)]);
    const serving = fleet.serving(role);
    serving[choice % serving.length].restart(signal);
  };

const restarting =
  (server, signal) =>
  (stage, { downMs }) =>
    stage[server].restart(signal, () => setTimeout(downMs));

/** The workers are stopped first, so that the audit is certainly under way when they are killed. */
async function killAuditWorkers({ fleet, problems }, { choice }) {
  await fleet.started();
  const api = fleet.serving('api')[choice];
  const audit = () => new Client(api, { authorization: `Bearer ${ADMIN.key}` }).post('/api/audit', MANIFEST);
  let before = await audit();
  // An earlier fault may have left the database unavailable.
  for (; before.status === 503; before = await audit()) await setTimeout(150);

  const workers = auditWorkersOf(api.service);
  for (const id of workers) process.kill(id, 'SIGSTOP');
  const interrupted = audit();
  await setTimeout(500);
  for (const id of workers) process.kill(id, 'SIGKILL');
  const { status, text } = await interrupted;
  if (status !== 200 || text !== before.text) problems.add(`An audit whose worker was killed got ${status}: ${text}`);
}

const OF_PROCESSES = {
  'kill audit workers in mid-audit': killAuditWorkers,
  'kill an api': signalling('api', 'SIGKILL'),
  'kill a worker': signalling('worker', 'SIGKILL'),
  'stop an api': signalling('api', 'SIGTERM'),
  'stop a worker': signalling('worker', 'SIGTERM'),
};

const OF_SERVERS = {
  'restart PostgreSQL': restarting('postgres', 'SIGINT'),
  'crash PostgreSQL': restarting('postgres', 'SIGQUIT'),
  'empty Redis': ({ redis }) => redis.empty(),
  'kill Redis': restarting('redis', 'SIGKILL'),
};

/** A freeze lasts for 2 to 30 seconds, so some end before the deadline of a query and some after it. */
const OF_NETWORKS = {
  'freeze the connections to PostgreSQL': ({ toPostgres }, { downMs }) => toPostgres.freeze(downMs * 20),
  'silence the connections to PostgreSQL': ({ toPostgres }) => toPostgres.silence(),
  'silence the connections to Redis': ({ toRedis }) => toRedis.silence(),
};

const FAULTS = { ...OF_PROCESSES, ...OF_SERVERS, ...OF_NETWORKS };

export const inflict = (stage, fault) => FAULTS[fault.kind](stage, fault);

function shuffled(kinds) {
  const details = fc.record({
    choice: fc.nat(1),
    pauseMs: fc.integer({ min: 500, max: 2000 }),
    downMs: fc.integer({ min: 100, max: 1500 }),
  });
  const order = fc.shuffledSubarray(kinds, { minLength: kinds.length });
  return fc
    .tuple(order, fc.array(details, { minLength: kinds.length, maxLength: kinds.length }))
    .map(([ordered, each]) => ordered.map((kind, index) => ({ kind, ...each[index] })));
}

/**
 * Rounds of `mixed` faults, which overlap with processes' starts, and then `closing` ones. Those hit only the servers and
 * the ways to them, under four running processes: a restart would hide a process that never recovers.
 */
export function planRounds({ seed, short }) {
  const kills = ['kill an api', 'kill a worker', 'kill audit workers in mid-audit'];
  const mixed = short ? kills : [...Object.keys(FAULTS), ...kills, 'kill a worker', 'empty Redis', 'crash PostgreSQL'];
  const closing = Object.keys({ ...OF_SERVERS, ...(!short && OF_NETWORKS) });
  const round = fc.record({ mixed: shuffled(mixed), closing: shuffled(closing) });
  return fc.sample(fc.noBias(round), { seed, numRuns: short ? 1 : 3 });
}
