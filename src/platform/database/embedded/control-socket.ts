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
/** The lowest limit on a socket's path among the supported systems. Node silently truncates a longer path. */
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
export async function listenForCommands(dataDir: string, openConnection: () => EmbeddedSocket): Promise<() => void> {
  const folder = join(dataDir, FOLDER);
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  remove();
  mkdirSync(folder, { mode: 0o700 });

  const clients = new Set<Socket>();
  const server = createServer((client) => {
    const backend = openConnection().connect();
    clients.add(client);
    client.on('error', () => undefined).on('close', () => (clients.delete(client), backend.destroy()));
    backend.on('error', () => client.destroy()).once('connect', () => client.pipe(backend).pipe(client));
  });
  const shortPath = shortPathTo(folder);
  await once(server.listen(join(shortPath.folder, NAME)), 'listening').finally(shortPath.close);
  // When a connection cannot be accepted, its client reports the error.
  server.on('error', () => undefined);
  return () => {
    server.close();
    for (const client of clients) client.destroy();
    remove();
  };
}

/** Returns undefined when no server is listening in the data folder. */
export async function connectToServer(dataDir: string): Promise<ControlConnection | undefined> {
  if (!HAS_CONTROL_SOCKET) return undefined;
  const { folder, close } = shortPathTo(join(dataDir, FOLDER));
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

/** Returns the folder, or a temporary link to it if its path is too long for a socket. */
function shortPathTo(folder: string): { folder: string; close: () => void } {
  const fits = (path: string): boolean => Buffer.byteLength(join(path, NAME)) <= MAX_PATH_BYTES;
  if (fits(folder)) return { folder, close: () => undefined };
  const holder = mkdtempSync(join(fits(join(tmpdir(), 'lw-XXXXXX', 'c')) ? tmpdir() : '/tmp', 'lw-'));
  symlinkSync(folder, join(holder, 'c'));
  return { folder: join(holder, 'c'), close: () => rmSync(holder, { recursive: true, force: true }) };
}
