import assert from 'node:assert/strict';
import { join } from 'node:path';
import { bodyOf, signIn } from '../../test/support/people.js';
import { ADMIN, eventually } from '../../test/support/service.js';
import { scratchFolder } from '../../test/support/storage.js';
import { storeAccess } from './access.js';
import { recordAnswers } from './answers.js';
import { saveBaseline } from './baseline.js';
import { storePentests } from './pentests.js';
import { storeProjects } from './projects.js';

const BOOTSTRAP = { BOOTSTRAP_EMAIL: ADMIN.email, BOOTSTRAP_PASSWORD: ADMIN.password, BOOTSTRAP_API_KEY: ADMIN.key };

async function storeWebhooks(admin, receiver) {
  const refuse = (response) => response.writeHead(500).end();
  return [
    await receiver.hook(admin, { events: ['scan.completed', 'policy.failed', 'pentest.completed'] }),
    await receiver.hook(admin, { type: 'slack', events: ['vulnerability.detected'] }),
    await receiver.hook(admin, { events: ['vulnerability.detected'], answer: refuse }),
  ];
}

async function awaitDeliveries(hooks) {
  for (const hook of hooks) bodyOf(await hook.test());
  await eventually(async () => {
    const deliveries = (await Promise.all(hooks.map((hook) => hook.log()))).flat();
    assert.deepEqual(new Set(deliveries.map(({ status }) => status)), new Set(['delivered', 'failed']));
  });
}

/**
 * Uses the release as a team would. Gives its data folder and its backup, and in `recording` what it answered and what
 * its users hold. Schedules that will come due are stored only `withSchedules`.
 */
export async function storeWithRelease(release, surroundings, { withSchedules }) {
  const env = { ...surroundings.env, DATA_DIR: scratchFolder() };
  const service = await release.serve({ ...env, ...BOOTSTRAP });
  try {
    const admin = service.withKey(ADMIN.key);
    const session = await signIn(service);
    await eventually(async () => assert.equal(bodyOf(await admin.get('/api/health')).advisories.source, 'osv'));
    const sync = () => release.run(['advisories', 'sync'], env);
    const stage = { service, admin, session, surroundings, sync, withSchedules };

    const hooks = await storeWebhooks(admin, surroundings.receiver);
    const projects = await storeProjects(stage);
    const targets = await storePentests(stage);
    const { people, keys } = await storeAccess(stage, projects, targets);
    const baseline = await saveBaseline(release, surroundings.feeds.env);
    await awaitDeliveries(hooks);

    const answers = await recordAnswers(service, keys);
    const backup = join(scratchFolder(), 'release.backup');
    await release.run(['backup', backup], env);
    const recording = { people, keys, projects, baseline, answers };
    return { dataDir: env.DATA_DIR, backup, recording, targets, hooks, sessionHeaders: session.headers };
  } finally {
    await service.stop();
  }
}
