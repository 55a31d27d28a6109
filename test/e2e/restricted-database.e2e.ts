// PostgreSQL as operators have it: behind a pooler or a proxy, with few rights and few connections, and without Redis.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import pg from 'pg';
import { runCli } from '../support/cli.js';
import { osvRecord, startOsvFake } from '../support/osv-export.js';
import { startPgBouncer } from '../support/pgbouncer.js';
import { DEFAULTS } from '../support/service-defaults.js';
import { eventually, refusalOf, TestService } from '../support/service.js';
import { createStorage, onServer, query, scratchFolder } from '../support/storage.js';
import { startTcpProxy } from '../support/tcp-proxy.js';
import { scanNewProject, startReceiver } from '../support/webhook-receiver.js';

const KEYS = '/api/api-keys';
const NEW_KEY = { name: 'ci', scopes: ['audit.run'] };

(onServer ? describe : describe.skip)('a role with few rights and few connections', () => {
  const role = `lockwarden_${randomUUID().slice(0, 8)}`;
  const services = [];
  let storage, url, env, receiver, osv, pooler, proxy;

  const sql = (text) => query({ connectionString: storage.env.DATABASE_URL }, text);
  const killAll = () => Promise.all(services.splice(0).map((service) => service.kill()));
  async function start(settings) {
    const service = new TestService(storage, { ...env, ...settings });
    services.push(service);
    await service.restart();
    return service;
  }
  async function expectEvents(service, count) {
    const hook = await receiver.hook(service.admin);
    await Promise.all(Array.from({ length: count }, () => scanNewProject(service.admin, randomUUID())));
    await eventually(() => expect(hook.received).toHaveLength(count));
    await hook.delete();
  }

  beforeAll(async () => {
    storage = await createStorage({ blank: true });
    receiver = await startReceiver();
    osv = await startOsvFake([osvRecord({ id: 'TEST-1' })]);
    await sql(
      `create role ${role} login password 'secret' connection limit 0; revoke create on schema public from public`,
    );
    url = Object.assign(new URL(storage.env.DATABASE_URL), { username: role, password: 'secret' });
    const settings = { DATABASE_URL: url.href, REDIS_URL: undefined, OUTBOUND_ALLOW_CIDRS: '127.0.0.1/32' };
    env = { ...DEFAULTS, ...storage.env, ...settings };
  });
  afterAll(async () => {
    await killAll();
    pooler?.close();
    proxy?.cut();
    await Promise.all([storage.remove(), receiver.close(), osv.close()]);
    await query({ connectionString: process.env.TEST_DATABASE_URL }, `drop role ${role}`);
  });

  test('a start that cannot work ends with the cause and the remedy', async () => {
    expect(await refusalOf(env)).toMatch(/too many connections.*Raise the limit/);
    await sql(`alter role ${role} connection limit 3`);
    expect(await refusalOf(env)).toMatch(/permission denied.*GRANT USAGE, CREATE ON SCHEMA/);
  });

  test('so does a start behind a pooler with one server connection', async () => {
    pooler = await startPgBouncer(url.href, 1);
    const refusal = await refusalOf({ ...env, DATABASE_URL: pooler.url, DATABASE_TIMEOUT_MS: '1000' });
    pooler.close();
    expect(refusal).toMatch(/second connection got no answer.*default_pool_size/);
  });

  test('two processes set up its own schema through PgBouncer, and work with one connection each', async () => {
    await sql(`create schema authorization ${role}`);
    pooler = await startPgBouncer(url.href, 2);
    const settings = { DATABASE_URL: pooler.url, DATABASE_POOL_SIZE: '1', OSV_URL: osv.url };
    const [api] = await Promise.all(['api', 'worker'].map((ROLE) => start({ ...settings, ROLE })));
    await eventually(async () => expect((await api.anonymous.get('/api/health')).body.warnings).toEqual([]));
    await expectEvents(api, 6);
    expect((await runCli(['backup', join(scratchFolder(), 'pooled.backup')], { env: api.env })).status).toBe(0);
    expect(services.flatMap(({ log }) => log).filter(({ level }) => level === 'error')).toEqual([]);
  });

  test('an idle process makes one query a second', async () => {
    await eventually(async () => {
      const [began, before] = [Date.now(), await pooler.queryCount()];
      await setTimeout(3000);
      const queries = (await pooler.queryCount()) - before;
      expect(queries).toBeLessThanOrEqual(services.length * Math.ceil((Date.now() - began) / 1000));
    });
  });

  test('a pool that is larger than the connection limit fails no request', async () => {
    await killAll();
    pooler.close();
    proxy = await startTcpProxy(url.hostname, Number(url.port || 5432));
    const proxied = Object.assign(new URL(url), { host: `127.0.0.1:${proxy.port}` });
    const service = await start({ DATABASE_URL: proxied.href, DATABASE_TIMEOUT_MS: '3000' });
    const answers = await Promise.all(Array.from({ length: 30 }, () => service.admin.post(KEYS, NEW_KEY)));
    expect(answers.map(({ status }) => status)).toEqual(Array(30).fill(201));
    expect(service.log.map(({ msg }) => msg)).toContainEqual(expect.stringContaining('DATABASE_POOL_SIZE'));
  });

  describe('while a write waits for a lock', () => {
    const locks = () =>
      sql(`select granted from pg_locks where relation = '${role}.api_key'::regclass
      and mode = 'RowExclusiveLock' and database = (select oid from pg_database where datname = current_database())`);
    let blocker, write;

    beforeEach(async () => {
      await sql(`alter role ${role} connection limit -1`);
      blocker = new pg.Client(storage.env.DATABASE_URL);
      await blocker.connect();
      await blocker.query(`begin; lock table ${role}.api_key in share mode`);
      write = services[0].admin.post(KEYS, NEW_KEY);
      await eventually(async () => expect(await locks()).toEqual([{ granted: false }]));
    });
    afterEach(() => blocker.end());

    test('it gets 503 at the deadline, and the server stops waiting too', async () => {
      expect((await write).status).toBe(503);
      await eventually(async () => expect(await locks()).toEqual([]));
    });

    test('connections that go silent give 503, lose their locks and are replaced', async () => {
      const [service] = services;
      proxy.silence();
      await blocker.query('rollback');
      expect((await write).status).toBe(503);
      await eventually(async () => expect(await locks()).toEqual([]));
      await eventually(async () => {
        const answers = await Promise.all(Array.from({ length: 10 }, () => service.anonymous.get('/api/health/ready')));
        expect(answers.map(({ status }) => status)).toEqual(Array(10).fill(200));
      });
      await expectEvents(service, 1);
      expect(await service.process.stop()).toBe(0);
    });
  });
});
