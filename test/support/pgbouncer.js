import { spawn } from 'node:child_process';
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { killOnExit } from './child-processes.js';
import { query } from './postgres.js';
import { freePort } from './storage.js';

const NOBODY = 65_534;

/** A real PgBouncer in transaction mode. It lists the database of `target` under another name. */
export async function startPgBouncer(target, poolSize) {
  const { hostname, port: targetPort, username, password, pathname } = new URL(target);
  const port = await freePort();
  const folder = mkdtempSync(join(tmpdir(), 'lockwarden-pgbouncer-'));
  chmodSync(folder, 0o755);
  const write = (name, lines) => {
    writeFileSync(join(folder, name), `${lines.join('\n')}\n`);
    chmodSync(join(folder, name), 0o644);
  };
  write('users', [`"${username}" "${password}"`]);
  write('pgbouncer.ini', [
    '[databases]',
    `pooled = host=${hostname} port=${targetPort || 5432} dbname=${pathname.slice(1)}`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${port}`,
    'unix_socket_dir =',
    'auth_type = scram-sha-256',
    'auth_file = users',
    `stats_users = ${username}`,
    'pool_mode = transaction',
    `default_pool_size = ${poolSize}`,
    // Otherwise a quiet client keeps getting the same server connection, which hides a reliance on its session.
    'server_round_robin = 1',
  ]);
  // It refuses to run as root.
  const account = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  const child = spawn('pgbouncer', ['pgbouncer.ini'], { cwd: folder, env, ...account });
  killOnExit(child);
  let output = '';
  await new Promise((resolve, reject) => {
    child.stderr.on('data', (text) => (output += text).includes('process up') && resolve());
    child.on('error', reject).on('close', () => reject(new Error(`pgbouncer ended:\n${output}`)));
  });
  const urlOf = (name) => `postgres://${username}:${password}@127.0.0.1:${port}/${name}`;
  return {
    url: urlOf('pooled'),
    async queryCount() {
      const rows = await query({ connectionString: urlOf('pgbouncer') }, 'show stats');
      return Number(rows.find(({ database }) => database === 'pooled').total_query_count);
    },
    close() {
      child.kill('SIGKILL');
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
