import { setTimeout } from 'node:timers/promises';
import { Failure } from '../../../core/model/errors.js';
import { connectToServer, HAS_CONTROL_SOCKET, type ControlConnection } from './control-socket.js';
import { EmbeddedDatabase } from './embedded-database.js';

const TIMEOUT_MS = 30_000;
const RETRY_MS = 200;

/** Connects through the server that is running on the data folder. If there is none, it opens the database itself. */
export async function reachEmbedded(dataDir: string): Promise<ControlConnection | EmbeddedDatabase> {
  const deadline = Date.now() + (HAS_CONTROL_SOCKET ? TIMEOUT_MS : 0);
  for (;;) {
    try {
      return (await connectToServer(dataDir)) ?? (await EmbeddedDatabase.open(dataDir));
    } catch (error) {
      // The lock's holder is another command, or a server that is starting or stopping.
      if (!(error instanceof Failure && error.kind === 'conflict') || Date.now() >= deadline) throw error;
    }
    await setTimeout(RETRY_MS);
  }
}
