import assert from 'node:assert/strict';
import { signIn } from '../../test/support/people.js';

const STATES = ['open', 'suppressed', 'confirmed', 'false_positive', 'accepted_risk', 'fixed', 'withdrawn'];

/** A client for each of the stored keys, and the administrator's `session`. */
async function callersOf(service, keys) {
  const clients = Object.entries(keys).map(([name, key]) => [name, service.withKey(key)]);
  return { ...Object.fromEntries(clients), session: await signIn(service) };
}

async function ask(callers, { caller, path }) {
  const { status, body, text } = await callers[caller].get(path);
  return { caller, path, status, body: body ?? text };
}

async function readProjects(read, list) {
  for (const { id, lastScan } of await list('/api/projects')) {
    const project = `/api/projects/${id}`;
    await read(project);
    await read(`/api/vulnerabilities/summary?projectId=${id}`);
    for (const scan of await list(`${project}/scans`)) await read(`${project}/scans/${scan.id}`);
    if (!lastScan) continue;
    await read(`${project}/scans/${lastScan.id}?format=sarif`);
    await read(`${project}/sbom?format=cyclonedx`);
  }
  const findings = await list('/api/vulnerabilities?state=all');
  for (const state of STATES) await list(`/api/vulnerabilities?state=${state}`);
  for (const id of new Set(findings.map((finding) => finding.id))) await read(`/api/vulnerabilities/${id}`);
  for (const route of ['summary', 'trend', 'aging']) await read(`/api/vulnerabilities/${route}`);
  await read('/api/packages?name=acme-template');
}

async function readPentests(read, list) {
  for (const { id } of await list('/api/pentest/targets?standing=true')) {
    await read(`/api/pentest/targets/${id}`);
    for (const { runId } of await list(`/api/pentest/history?targetId=${id}`)) {
      await read(`/api/pentest/${runId}`);
      await read(`/api/pentest/ci/${runId}?enforce=true`);
      await read(`/api/pentest/ci/${runId}?format=sarif`);
    }
  }
  for (const { id } of await list('/api/pentest/findings')) await read(`/api/pentest/findings/${id}`);
  await list('/api/pentest/schedules');
  await read('/api/pentest/profiles');
}

/** Reads all that is stored, and gives each answer as `{ caller, path, status, body }`. */
export async function recordAnswers(service, keys) {
  const callers = await callersOf(service, keys);
  const answers = [];
  function readerFor(caller) {
    async function read(path, status = 200) {
      const answer = await ask(callers, { caller, path });
      assert.equal(answer.status, status, `${path} answered ${caller}: ${JSON.stringify(answer.body)}`);
      answers.push(answer);
      return answer.body;
    }
    const list = async (path) => (await read(`${path}${path.includes('?') ? '&' : '?'}limit=500`)).items;
    return [read, list];
  }

  const [read, list] = readerFor('admin');
  await readProjects(read, list);
  await readPentests(...readerFor('session'));
  for (const { id } of await list('/api/webhooks')) await list(`/api/webhooks/${id}/deliveries`);
  for (const caller of ['narrowed', 'other']) {
    for (const path of ['/api/auth/me', '/api/projects', '/api/vulnerabilities']) await readerFor(caller)[0](path);
  }
  await readerFor('revoked')[0]('/api/projects', 401);
  for (const path of ['/api/members', '/api/api-keys', '/api/activity']) await list(path);
  return answers;
}

/** Asks the recorded questions again, in their order. */
export async function askAgain(service, { keys, answers }) {
  const callers = await callersOf(service, keys);
  const again = [];
  for (const question of answers) again.push(await ask(callers, question));
  return again;
}
