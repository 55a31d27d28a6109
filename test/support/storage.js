import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { killOnExit } from './child-processes.js';
import { createDatabase, dropDatabase } from './postgres.js';

export { query } from './postgres.js';

/** With TEST_DATABASE_URL the suite runs on that PostgreSQL server, and with TEST_REDIS on `redis-server` too. */
export const onServer = Boolean(process.env.TEST_DATABASE_URL);

export const scratchFolder = () => mkdtempSync(join(process.env.TEST_SCRATCH, 'scratch-'));

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

async function startRedis() {
  const port = await freePort();
  const child = spawn('redis-server', ['--port', `${port}`, '--bind', '127.0.0.1', '--save', ''], {
    cwd: process.env.TEST_SCRATCH,
  });
  killOnExit(child);
  await new Promise((resolve, reject) => {
    child.stdout.on('data', (text) => /Ready to accept/.test(text) && resolve());
    child.on('error', reject).on('exit', () => reject(new Error('redis-server ended')));
  });
  return { url: `redis://127.0.0.1:${port}`, child };
}

/** An empty place for one instance's data: its settings, and a way to remove it. It has tables unless `blank`. */
export async function createStorage({ embedded = !onServer, blank = false } = {}) {
  const DATA_DIR = scratchFolder();
  if (embedded) {
    if (!blank) cpSync(join(process.env.TEST_SCRATCH, 'template'), DATA_DIR, { recursive: true });
    return { env: { DATA_DIR }, remove: async () => rmSync(DATA_DIR, { recursive: true, force: true }) };
  }
  const name = `${process.env.TEST_DATABASE_PREFIX ?? 'lockwarden_test_'}${randomUUID().replaceAll('-', '')}`;
  const DATABASE_URL = await createDatabase(name, blank ? undefined : process.env.TEST_TEMPLATE_DATABASE);
  const redis = process.env.TEST_REDIS ? await startRedis() : undefined;
  return {
    env: { DATA_DIR, DATABASE_URL, REDIS_URL: redis?.url, SECRET_KEY: randomUUID() },
    redis: redis?.child,
    async remove() {
      redis?.child.kill();
      await dropDatabase(name);
    },
  };
}
