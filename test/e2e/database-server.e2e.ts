import pg from 'pg';
import { runCli } from '../support/cli.js';
import { osvRecord, writeOsvExport } from '../support/osv-export.js';
import { eventually, refusalOf, TestService } from '../support/service.js';
import { createStorage, onServer, query, scratchFolder } from '../support/storage.js';
import { startTcpProxy } from '../support/tcp-proxy.js';

const KEYS = '/api/api-keys';
const NEW_KEY = { name: 'ci', scopes: ['audit.run'] };

(onServer ? describe : describe.skip)('an api and a worker on a database server', () => {
  let api, worker, proxy;
  const health = async (service) => (await service.anonymous.get('/api/health')).status;

  beforeAll(async () => {
    const storage = await createStorage({ blank: true });
    const url = new URL(storage.env.DATABASE_URL);
    proxy = await startTcpProxy(url.hostname, Number(url.port || 5432));
    url.host = `127.0.0.1:${proxy.port}`;
    const env = { ...storage.env, DATABASE_URL: url.href, OSV_URL: scratchFolder() };
    [api, worker] = ['api', 'worker'].map((ROLE) => new TestService(storage, { ...env, ROLE }));
    await Promise.all([api.restart(), worker.restart()]);
  });
  afterAll(async () => {
    await worker.kill();
    proxy.cut();
    await api.dispose();
  });

  function owner() {
    const printed = [...(api.process.stdout + worker.process.stdout).matchAll(/API key +(\S+)/g)];
    expect(printed).toHaveLength(1);
    return api.withKey(printed[0][1]);
  }

  test('started together they make one first key, and only the api serves', async () => {
    expect((await owner().get(KEYS)).body.items).toHaveLength(1);
    expect(await health(worker)).toBe(200);
    expect((await worker.anonymous.get(KEYS)).status).toBe(404);
    expect((await api.anonymous.get('/')).status).toBe(200);
    expect((await worker.anonymous.get('/')).status).toBe(404);
  });

  test("the api reports the outcome of the worker's sync", async () => {
    await eventually(async () => {
      const { feeds } = (await api.anonymous.get('/api/health')).body.advisories;
      expect(feeds.map(({ error }) => error)).toContainEqual(expect.any(String));
    });
  });

  test('losing the database, even within a transaction, gives 503 until it is back', async () => {
    await owner().get(KEYS);
    const blocker = new pg.Client(api.storage.env.DATABASE_URL);
    await blocker.connect();
    let interrupted;
    try {
      await blocker.query('begin; lock table api_key in share mode');
      interrupted = owner().post(KEYS, NEW_KEY);
      const waiting = "select 1 from pg_locks where not granted and relation = 'api_key'::regclass";
      await eventually(async () => expect((await blocker.query(waiting)).rowCount).toBe(1));
      proxy.cut();
      expect((await interrupted).status).toBe(503);
    } finally {
      await blocker.end();
    }
    expect(await owner().get(KEYS)).toMatchObject({ status: 503, body: { error: expect.stringMatching(/database/) } });
    expect([await health(api), await health(worker)]).toEqual([503, 503]);
    expect((await api.anonymous.get('/api/health/live')).status).toBe(200);
    expect(await refusalOf(api.env)).toMatch(/DATABASE_URL cannot be reached/);

    await proxy.restore();
    await eventually(async () => expect([await health(api), await health(worker)]).toEqual([200, 200]));
    expect((await owner().post(KEYS, NEW_KEY)).status).toBe(201);
    expect(await Promise.all([api.process.stop(), worker.process.stop()])).toEqual([0, 0]);
  });
});

(onServer ? test : test.skip)("another program's or another version's database is left alone", async () => {
  const { env, remove } = await createStorage();
  const sql = (text) => query({ connectionString: env.DATABASE_URL }, text);
  const words = ['advisories', 'import', await writeOsvExport(scratchFolder(), [osvRecord({ id: 'TEST-1' })])];
  try {
    await sql('drop schema public cascade; create schema public; create table orders ()');
    expect(await runCli(words, { env })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('another program'),
    });
    expect(await sql("select tablename from pg_tables where schemaname = 'public'")).toEqual([{ tablename: 'orders' }]);
    await sql('drop table orders');
    expect((await runCli(words, { env })).status).toBe(0);
    await sql("insert into mikro_orm_migrations (name) values ('9999-later')");
    expect(await runCli(words, { env })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('a newer version'),
    });
  } finally {
    await remove();
  }
});
