import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { createServer, Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type pg from 'pg';
import { Failure, messageOf } from '../../../core/model/errors.js';
import type { EmbeddedSocket } from './embedded-socket.js';

const FOLDER = 'control';
/** The name under which node-postgres and psql look for a server in a folder. */
const NAME = '.s.PGSQL.5432';
/** The least that any system allows for a socket's path. Node cuts a longer one without a word. */
const MAX_PATH_BYTES = 103;

/** Node has no sockets in the file system on Windows. */
export const HAS_CONTROL_SOCKET = process.platform !== 'win32';

export interface ControlConnection {
  readonly clientConfig: pg.PoolConfig;
  close(): void;
}

/**
 * Offers the embedded database to this user's other processes, and returns the function that stops doing so. The
 * folder's mode is the only check. Call it while holding the data folder's lock.
 */
export async function listenForCommands(dataDir: string, dial: () => EmbeddedSocket): Promise<() => void> {
  const folder = join(dataDir, FOLDER);
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  remove();
  mkdirSync(folder, { mode: 0o700 });

  const clients = new Set<Socket>();
  const server = createServer((client) => {
    const backend = dial().connect();
    clients.add(client);
    client.on('error', () => undefined).on('close', () => (clients.delete(client), backend.destroy()));
    backend.on('error', () => client.destroy()).once('connect', () => client.pipe(backend).pipe(client));
  });
  const way = shortWayTo(folder);
  await once(server.listen(join(way.folder, NAME)), 'listening').finally(way.close);
  // A connection that could not be accepted is its client's trouble.
  server.on('error', () => undefined);
  return () => {
    server.close();
    for (const client of clients) client.destroy();
    remove();
  };
}

/** Undefined when no server is listening in the data folder. */
export async function connectToServer(dataDir: string): Promise<ControlConnection | undefined> {
  if (!HAS_CONTROL_SOCKET) return undefined;
  const { folder, close } = shortWayTo(join(dataDir, FOLDER));
  const probe = new Socket();
  try {
    await once(probe.connect(join(folder, NAME)), 'connect');
    return { clientConfig: { host: folder, port: 5432, user: 'postgres', database: 'postgres', ssl: false }, close };
  } catch (error) {
    close();
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ECONNREFUSED') return undefined;
    const advice = code === 'EACCES' ? 'run the command as the user that runs the service' : messageOf(error);
    throw new Failure('unavailable', `The data folder ${dataDir} cannot be used: ${advice}.`);
  } finally {
    probe.destroy();
  }
}

/** The folder itself or, where its path is too long for a socket, a temporary link to it. */
function shortWayTo(folder: string): { folder: string; close: () => void } {
  const fits = (path: string): boolean => Buffer.byteLength(join(path, NAME)) <= MAX_PATH_BYTES;
  if (fits(folder)) return { folder, close: () => undefined };
  const holder = mkdtempSync(join(fits(join(tmpdir(), 'lw-XXXXXX', 'c')) ? tmpdir() : '/tmp', 'lw-'));
  symlinkSync(folder, join(holder, 'c'));
  return { folder: join(holder, 'c'), close: () => rmSync(holder, { recursive: true, force: true }) };
}
