import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { signIn, bodyOf } from '../../test/support/people.js';
import { createStorage, onServer } from '../../test/support/storage.js';
import { askAgain } from './answers.js';
import { checkBaseline } from './baseline.js';
import { compareAnswers } from './compare.js';
import { WITHDRAWAL } from './feeds.js';
import { writeFixture } from './fixture.js';
import { Build } from './product.js';
import { buildRelease, RELEASE } from './release.js';
import { checkPentest, checkRescan, checkSignIn, checkWatching, checkWebhook } from './still-works.js';
import { storeWithRelease } from './store.js';
import { startSurroundings } from './surroundings.js';

const today = new Build();

/** Reports one check. A failed one sets the exit status, and the others still run. */
async function check(title, action) {
  try {
    await action();
    console.log(`  ok      ${title}`);
  } catch (error) {
    process.exitCode = 1;
    console.log(`  FAILED  ${title}\n${error.message.replace(/^/gm, '          ')}`);
  }
}

async function checkData(env, { feeds }, { recording, targets, hooks, sessionHeaders }) {
  const service = await today.serve(env);
  async function compare() {
    const differences = compareAnswers(recording.answers, await askAgain(service, recording));
    assert.ok(differences.length === 0, differences.join('\n'));
  }
  async function publish(changes) {
    await feeds.publish({ ...WITHDRAWAL, ...changes });
    await today.run(['advisories', 'sync'], env);
  }
  const rescan = (name) => () => checkRescan(service, recording, recording.projects[name]);
  try {
    await check(`The release's ${recording.answers.length} answers hold`, compare);
    await check('Keys and passwords sign in, and reach no further', () => checkSignIn(service, recording));
    await check('A session goes on', async () => bodyOf(await service.withHeaders(sessionHeaders).get('/api/auth/me')));
    await check('A webhook signs with its secret', () => checkWebhook(service, recording, hooks[0]));
    await check("A chat webhook's encrypted address is reached", () => checkWebhook(service, recording, hooks[1]));
    await check('A rescan of an upload changes no finding', rescan('uploaded'));
    await check('The stored token fetches, and that rescan changes no finding', rescan('linked'));
    for (const [name, id] of Object.entries(targets)) {
      await check(`The ${name}'s findings recur with their triage`, async () =>
        checkPentest(await signIn(service), id),
      );
    }
    await check('A new advisory reaches the stored packages', () => checkWatching(service, recording, publish));
  } finally {
    await service.stop();
    await feeds.publish(WITHDRAWAL);
  }
}

async function checkUpgrade(release, surroundings) {
  const stored = await storeWithRelease(release, surroundings, { withSchedules: true });
  async function checkRestored(title, build, embedded) {
    console.log(title);
    const storage = await createStorage({ embedded, blank: true });
    try {
      await build.run(['restore', stored.backup], storage.env);
      await checkData({ ...surroundings.env, ...storage.env }, surroundings, stored);
    } finally {
      await storage.remove();
    }
  }

  console.log("The release's data folder");
  await checkData({ ...surroundings.env, DATA_DIR: stored.dataDir }, surroundings, stored);
  await checkRestored("The release's backup, restored into the embedded database", today, true);
  if (onServer) {
    await checkRestored("The release's backup, restored on PostgreSQL", today, false);
    await checkRestored("The release's PostgreSQL database", release, false);
  } else {
    console.log('PostgreSQL is not checked, because TEST_DATABASE_URL is not set.');
  }
  console.log("The release's baseline");
  await check('It excuses what it knows and nothing else', () =>
    checkBaseline(today, surroundings.feeds.env, stored.recording.baseline),
  );
  console.log(process.exitCode ? 'The upgrade check failed.' : 'The upgrade check passed.');
}

export async function run({ writesFixture }) {
  const release = new Build(buildRelease());
  process.env.TEST_SCRATCH = mkdtempSync(join(tmpdir(), 'lockwarden-upgrade-'));
  const surroundings = await startSurroundings();
  try {
    console.log(`Storing data with ${RELEASE}…`);
    if (writesFixture) writeFixture(RELEASE, await storeWithRelease(release, surroundings, { withSchedules: false }));
    else await checkUpgrade(release, surroundings);
  } finally {
    await surroundings.close();
    rmSync(process.env.TEST_SCRATCH, { recursive: true, force: true });
  }
}
