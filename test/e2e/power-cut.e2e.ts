import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { runCli } from '../support/cli.js';
import { bodyOf } from '../support/people.js';
import { ForgetfulDisk } from '../support/power-cut.js';
import { ADMIN, TestService } from '../support/service.js';
import { onServer } from '../support/storage.js';

const DATA = join('new', 'data');

// The embedded database is the subject, so a run on a server would only repeat this.
(onServer ? describe.skip : describe)('a power cut', () => {
  const disk = new ForgetfulDisk();
  const services = [];
  let first;

  async function start(DATA_DIR, env = {}) {
    const service = new TestService(undefined, { BOOTSTRAP_API_KEY: ADMIN.key, DATA_DIR, ...env });
    services.push(service);
    await service.restart();
    return service;
  }

  const add = async (name) => bodyOf(await first.admin.post('/api/projects', { name }));
  const projectsOf = async ({ admin }) => bodyOf(await admin.get('/api/projects')).items.map(({ name }) => name);

  beforeAll(async () => {
    first = await start(join(disk.root, DATA), disk.env);
  });
  afterAll(async () => {
    await Promise.all(services.map((service) => service.kill()));
    disk.remove();
  });

  test('after a first start keeps the new folder, its secret key and every acknowledged write', async () => {
    const { id, key } = bodyOf(await first.admin.post('/api/api-keys', { name: 'leaked', scopes: ['audit.run'] }));
    await add('one');
    bodyOf(await first.admin.delete(`/api/api-keys/${id}`));
    const survivor = await start(join(disk.afterPowerCut(), DATA));
    expect(await projectsOf(survivor)).toEqual(['one']);
    expect((await survivor.withKey(key).get('/api/auth/me')).status).toBe(401);
  });

  test('keeps what checkpoints moved out of the log, and what went into a recycled part of it', async () => {
    const segments = () => readdirSync(join(disk.root, DATA, 'postgres', 'pg_wal'));
    const [{ current }] = await first.sql('select pg_walfile_name(pg_current_wal_lsn()) as current');
    for (const name of ['two', 'three', 'four']) {
      await first.sql('select pg_switch_wal()');
      await first.sql('checkpoint');
      await add(name);
    }
    expect(segments()).not.toContain(current);
    // A new table of this size bypasses the log.
    await first.sql("create table bulk as select repeat('x', 500) from generate_series(1, 10000)");
    const survivor = await start(join(disk.afterPowerCut(), DATA));
    expect(await projectsOf(survivor)).toEqual(['four', 'three', 'two', 'one']);
    expect(await survivor.sql('select count(*)::int from bulk')).toEqual([{ count: 10000 }]);
    await first.sql('drop table bulk');
  });

  test('keeps a backup and a restore that were reported as done', async () => {
    const run = (words, folder) => runCli(words, { env: { ...disk.env, DATA_DIR: join(disk.root, folder) } });
    expect(await run(['backup', join(disk.root, 'one.backup')], DATA)).toMatchObject({ status: 0 });
    expect(await run(['restore', join(disk.afterPowerCut(), 'one.backup')], 'restored')).toMatchObject({ status: 0 });
    expect(await projectsOf(await start(join(disk.afterPowerCut(), 'restored')))).toEqual(await projectsOf(first));
  });
});
