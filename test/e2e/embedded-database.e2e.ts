import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';

// A worker thread needs JavaScript, so the built module is the one under test.
const MODULE = new URL('../../dist/src/platform/database/embedded/embedded-database.js', import.meta.url).href;
const { EmbeddedDatabase } = await import(MODULE);

const root = mkdtempSync(join(tmpdir(), 'lockwarden-embedded-'));
const template = join(root, 'template');
const cleanups = [];

function copyOfTemplate(name) {
  cpSync(template, join(root, name), { recursive: true });
  return join(root, name);
}

/** A process that opens the folder, then prints the number of each row that it has been told is written. */
function startWriter(folder) {
  const script = `
    const { EmbeddedDatabase } = await import(${JSON.stringify(MODULE)});
    const { default: pg } = await import('pg');
    const database = await EmbeddedDatabase.open(process.argv[1]).catch((error) => console.log(error.kind));
    const pool = database && new pg.Pool(database.clientConfig);
    for (let n = 1; pool; n++) {
      await pool.query('INSERT INTO notes VALUES ($1)', [n]);
      console.log(String(n));
    }`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', script, folder], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const lines = [];
  const output = createInterface(child.stdout).on('line', (line) => lines.push(line));
  const closed = once(child, 'close');
  const kill = () => (child.kill('SIGKILL'), closed);
  cleanups.push(kill);
  return { lines, kill, firstLine: once(output, 'line').then(([line]) => line) };
}

async function until(condition) {
  for (const deadline = Date.now() + 30_000; !(await condition()); await sleep(10)) {
    if (Date.now() > deadline) throw new Error(`Still false: ${condition}`);
  }
}

async function open(folder) {
  const database = await EmbeddedDatabase.open(folder);
  cleanups.push(() => database.close());
  return database;
}

async function connectTo(database, config = {}) {
  const client = new pg.Client({ ...database.clientConfig, ...config });
  const seen = { errors: [] };
  client.on('error', (error) => seen.errors.push(error));
  await client.connect();
  cleanups.push(() => client.end());
  return Object.assign(client, seen);
}

const valueOf = async (client, ...query) => Object.values((await client.query(...query)).rows[0])[0];

beforeAll(async () => {
  // Every test descends from a folder whose very first start was killed half way.
  const first = startWriter(template);
  await until(() => existsSync(join(template, 'postgres.new')));
  await first.kill();
  writeFileSync(join(template, 'postgres.new', 'PG_VERSION'), '');
  const database = await EmbeddedDatabase.open(template);
  const client = await connectTo(database);
  await client.query('CREATE TABLE notes (n int PRIMARY KEY, body text)');
  await database.close();
});

afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

afterAll(() => rmSync(root, { recursive: true, force: true }));

describe('connections to the embedded database', () => {
  let database;
  let pool;
  const connect = (config?) => connectTo(database, config);
  const count = () => valueOf(pool, 'SELECT count(*)::int FROM notes');

  beforeAll(async () => {
    database = await EmbeddedDatabase.open(copyOfTemplate('shared'), { idleTransactionLimitMs: 500 });
    pool = new pg.Pool(database.clientConfig);
  });
  beforeEach(() => pool.query('TRUNCATE notes'));
  afterAll(async () => {
    await pool.end();
    await database.close();
  });

  it('gives each of many concurrent queries its own answer or its own error', async () => {
    const divisors = Array.from({ length: 200 }, (_, index) => index % 4);
    const answers = divisors.map((n) => valueOf(pool, 'SELECT 12 / $1::int', [n]).catch((error) => error.code));
    expect(await Promise.all(answers)).toEqual(divisors.map((n) => (n === 0 ? '22012' : 12 / n)));
  });

  it('keeps concurrent transactions apart', async () => {
    const transactions = Array.from({ length: 30 }, async (_, index) => {
      const client = await pool.connect();
      await client.query('BEGIN');
      await client.query('INSERT INTO notes VALUES ($1)', [await valueOf(client, 'SELECT count(*) FROM notes')]);
      if (index % 3 === 0) await expect(client.query('SELECT 1 / $1::int', [0])).rejects.toThrow('division by zero');
      await client.query('COMMIT');
      client.release();
    });
    await Promise.all(transactions);
    expect(await count()).toBe(20);
  });

  it('serves waiting connections in the order they came', async () => {
    const [holder, ...others] = await Promise.all([connect(), connect(), connect(), connect()]);
    await holder.query('BEGIN');
    const turns = others
      .reverse()
      .map((client) => valueOf(client, 'INSERT INTO notes SELECT count(*) FROM notes RETURNING n'));
    await holder.query('COMMIT');
    expect(await Promise.all(turns)).toEqual([0, 1, 2]);
  });

  it('carries a value of many megabytes both ways', async () => {
    const body = 'ü𝄞x'.repeat(1_500_000);
    expect((await valueOf(pool, 'SELECT $1::text', [body])) === body).toBe(true);
  });

  it('reads messages that are split at every byte, or sent without waiting for answers', async () => {
    const client = await connect();
    const values = [];
    client.connection.removeAllListeners('rowDescription').removeAllListeners('commandComplete');
    client.connection.removeAllListeners('dataRow').on('dataRow', ({ fields }) => values.push(fields[0]));
    const query = (n) => Buffer.from(`Q\0\0\0\x0dSELECT ${n}\0`, 'latin1');
    for (const byte of query(1)) client.connection.stream.write(Buffer.of(byte));
    client.connection.stream.write(Buffer.concat([query(2), query(3)]));
    await until(() => values.length === 3);
    expect(values).toEqual(['1', '2', '3']);
  });

  it('holds the backend for a result that is fetched in pieces', async () => {
    const client = await connect();
    const [paged, other] = await Promise.all([
      client.query({ text: 'SELECT generate_series(1, $1::int)', values: [25], rows: 10 }),
      valueOf(pool, 'SELECT $1::int', [7]),
    ]);
    expect([paged.rows.length, other]).toEqual([25, 7]);
  });

  it('lets connections give one name to different statements, and frees them on leaving', async () => {
    const [a, b] = await Promise.all([connect(), connect()]);
    for (const n of [1, 2]) {
      expect(await valueOf(a, { name: 'it', text: 'SELECT $1::int + 10', values: [n] })).toBe(n + 10);
      expect(await valueOf(b, { name: 'it', text: 'SELECT $1::int + 20', values: [n] })).toBe(n + 20);
    }
    await a.end();
    expect(await valueOf(b, 'SELECT count(*)::int FROM pg_prepared_statements')).toBe(1);
  });

  it('keeps an unnamed statement while another connection prepares its own', async () => {
    const { connection } = await connect();
    connection.removeAllListeners('parseComplete').removeAllListeners('dataRow').removeAllListeners('commandComplete');
    connection.parse({ text: "SELECT 'mine'" });
    connection.sync();
    await pool.query('SELECT $1::text', ['theirs']);
    connection.bind({});
    connection.execute({});
    connection.sync();
    expect((await once(connection, 'dataRow'))[0].fields).toEqual(['mine']);
  });

  it('keeps start-up options and SET to the connection that gave them', async () => {
    const a = await connect({ options: '-c search_path="my\\ schema" --work-mem=7MB', application_name: "it's a" });
    const b = await connect();
    await b.query("SET TIME ZONE 'Asia/Tokyo'");
    await b.query("SELECT set_config('application_name', $1, false)", ['b']);
    await b.query("BEGIN; SET work_mem = '9MB'; ROLLBACK");
    const settings = `SELECT array_agg(current_setting(name))
                      FROM unnest('{search_path,work_mem,application_name,TimeZone}'::text[]) name`;
    const defaults = await valueOf(pool, settings);
    expect(defaults.slice(0, 3)).toEqual(['public', '4MB', '']);
    expect(await valueOf(a, settings)).toEqual(['"my schema"', '7MB', "it's a", defaults[3]]);
    expect(await valueOf(b, settings)).toEqual(['public', '4MB', 'b', 'Asia/Tokyo']);
  });

  it('ends only the connection that asked for an unknown setting', async () => {
    const client = await connect({ options: '-c no_such_setting=1' });
    await expect(client.query('SELECT 1')).rejects.toThrow('no_such_setting');
    expect(await count()).toBe(0);
  });

  it('rolls back the transaction of a connection that drops', async () => {
    const client = await connect();
    await client.query('BEGIN; INSERT INTO notes VALUES (1)');
    const waiting = count();
    client.connection.stream.destroy();
    expect(await waiting).toBe(0);
  });

  it('does not commit a statement whose connection drops before Sync', async () => {
    const { connection } = await connect();
    connection.removeAllListeners('parseComplete').removeAllListeners('commandComplete');
    connection.parse({ text: 'INSERT INTO notes VALUES (1)' });
    connection.bind({});
    connection.execute({});
    connection.flush();
    await once(connection, 'commandComplete');
    connection.stream.destroy();
    expect(await count()).toBe(0);
  });

  it('ends a transaction that waits for another connection, and says why', async () => {
    const client = await connect();
    await client.query('BEGIN; INSERT INTO notes VALUES (1)');
    expect(await count()).toBe(0);
    expect(client.errors[0]).toMatchObject({
      code: '25P03',
      message: expect.stringContaining('one transaction at a time'),
    });
  });

  it('spares a transaction that was idle only because the event loop was busy', async () => {
    const [client, other] = await Promise.all([connect(), connect()]);
    await client.query('BEGIN; INSERT INTO notes VALUES (1)');
    const waiting = valueOf(other, 'SELECT count(*)::int FROM notes');
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 800);
    await sleep(1);
    await client.query('COMMIT');
    expect(await waiting).toBe(1);
  });

  it.each([
    ['COPY notes FROM STDIN', 'does not support'],
    ["SELECT repeat('[', 100000)::jsonb", 'invalid input syntax'],
    [`SELECT ${'1+'.repeat(50_000)}1`, 'stack depth'],
  ])('goes on after a statement that it cannot run (%#)', async (sql, reason) => {
    await expect(pool.query(sql)).rejects.toThrow(reason);
    expect(await count()).toBe(0);
  });

  it('reclaims dead rows and renews statistics in maintenance', async () => {
    await pool.query("INSERT INTO notes SELECT n, repeat('x', 500) FROM generate_series(1, 5000) n");
    await pool.query('DELETE FROM notes WHERE n > 100');
    await database.maintain();
    expect(await valueOf(pool, "SELECT pg_relation_size('notes')::int")).toBeLessThan(100_000);
    expect(await valueOf(pool, "SELECT count(*)::int FROM pg_stats WHERE tablename = 'notes'")).toBe(2);
  });
});

describe('the data folder', () => {
  it('is for its owner alone', () => {
    expect(statSync(template).mode & 0o777).toBe(0o700);
  });

  it('goes to one of the processes that start together, and keeps its acknowledged writes through kill -9', async () => {
    const folder = copyOfTemplate(join('a long name '.repeat(15), 'contested'));
    const writers = [startWriter(folder), startWriter(folder), startWriter(folder)];
    const firstLines = await Promise.all(writers.map((writer) => writer.firstLine));
    expect(firstLines.toSorted()).toEqual(['1', 'conflict', 'conflict']);
    await expect(open(folder)).rejects.toThrow(`The data folder ${folder} is in use`);

    const winner = writers[firstLines.indexOf('1')];
    await until(() => winner.lines.length > 200);
    await winner.kill();

    const client = await connectTo(await open(folder));
    const acknowledged = winner.lines.length;
    expect(await valueOf(client, 'SELECT count(*)::int FROM notes WHERE n <= $1', [acknowledged])).toBe(acknowledged);
  });

  it('closes in the middle of a transaction without committing it, and opens again', async () => {
    const folder = copyOfTemplate('reopened');
    const database = await open(folder);
    const client = await connectTo(database);
    await client.query('INSERT INTO notes VALUES (1)');
    await client.query('BEGIN; INSERT INTO notes VALUES (2)');
    await database.close();
    await expect(connectTo(database)).rejects.toThrow('is closed');
    expect(await valueOf(await connectTo(await open(folder)), 'SELECT array_agg(n) FROM notes')).toEqual([1]);
  });

  it('is named when it holds no usable database, and is left as it is', async () => {
    const folder = copyOfTemplate('damaged');
    rmSync(join(folder, 'postgres', 'PG_VERSION'));
    await expect(open(folder)).rejects.toMatchObject({ kind: 'unavailable', message: expect.stringContaining(folder) });
    expect(existsSync(join(folder, 'postgres', 'PG_VERSION'))).toBe(false);
  });

  it('reports the death of the database to the hook and to every connection', async () => {
    const folder = copyOfTemplate('dying');
    const database = await open(folder);
    const failure = new Promise((resolve) => database.onFailure(resolve));
    const client = await connectTo(database);
    rmSync(join(folder, 'postgres', 'global', 'pg_control'));
    await expect(client.query('CHECKPOINT')).rejects.toThrow('embedded database');
    expect(await failure).toMatchObject({ kind: 'unavailable', message: expect.stringContaining('pg_control') });
    await expect(connectTo(database)).rejects.toThrow('failed');
  });
});
