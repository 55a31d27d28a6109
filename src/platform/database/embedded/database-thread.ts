import { setFlagsFromString } from 'node:v8';
import { Worker } from 'node:worker_threads';
import { Failure, messageOf } from '../../../core/model/errors.js';
import { EmbeddedSocket, type Link } from './embedded-socket.js';
import type { FromThread, ThreadOptions, ToThread } from './thread-messages.js';

/** The time that a client gets to send its next statement after it has received an answer. */
const ECHO_DELAY_MS = 100;

/** The main thread's end of the worker that runs PGlite and the pooler. */
export class DatabaseThread {
  /** Resolves when the thread has exited. The value is the failure, or undefined after a clean stop. */
  readonly ended: Promise<Failure | undefined>;
  private readonly sockets = new Map<number, EmbeddedSocket>();
  private lastConnection = 0;
  private refusal?: Failure;
  private crashReason?: string;

  private constructor(
    private readonly worker: Worker,
    folder: string,
  ) {
    worker.on('message', (message: FromThread) => this.receive(message));
    worker.on('error', (error) => (this.crashReason ??= messageOf(error)));
    this.ended = new Promise((resolve) => {
      worker.once('exit', (code) => {
        if (this.refusal && code === 0) return resolve(undefined);
        const reason = this.crashReason ?? `its thread ended with code ${code}`;
        this.refusal = new Failure('unavailable', `The embedded database in ${folder} failed: ${reason}`);
        resolve(this.refusal);
        for (const socket of this.sockets.values()) socket.destroy(this.refusal);
      });
    });
  }

  static async start(options: ThreadOptions): Promise<DatabaseThread> {
    // Optimising PostgreSQL's largest functions takes V8 about 500 MB, at a moment of its choosing, and buys little
    // speed. So WebAssembly stays on the baseline compiler. V8 has these flags only for the whole process.
    setFlagsFromString('--no-wasm-dynamic-tiering');
    setFlagsFromString('--no-wasm-tier-up');
    const worker = new Worker(new URL('./worker.js', import.meta.url), {
      workerData: options,
      // The process's own flags, such as --input-type or a preloaded agent, are not meant for this thread.
      execArgv: [],
      // Deeply nested SQL or JSON recurses on this stack. Only the part that is used takes memory.
      resourceLimits: { stackSizeMb: 256 },
    });
    const thread = new DatabaseThread(worker, options.folder);
    const ready = new Promise<undefined>((resolve) => {
      worker.once('message', ({ type }: FromThread) => type === 'ready' && resolve(undefined));
    });
    const failure = await Promise.race([ready, thread.ended]);
    if (failure) throw failure;
    return thread;
  }

  createSocket(): EmbeddedSocket {
    return new EmbeddedSocket((socket) => this.openConnection(socket));
  }

  /** Throws if the database could not be shut down cleanly. A thread that had already failed is left as it is. */
  async stop(): Promise<void> {
    if (this.refusal) return void (await this.ended);
    this.refusal = new Failure('unavailable', 'The embedded database is closed.');
    this.post({ type: 'close' });
    const failure = await this.ended;
    if (failure) throw failure;
  }

  private openConnection(socket: EmbeddedSocket): Link {
    if (this.refusal) throw this.refusal;
    const connection = ++this.lastConnection;
    this.sockets.set(connection, socket);
    this.post({ type: 'open', connection });
    return {
      send: (bytes) => this.post({ type: 'data', connection, bytes }, [bytes.buffer]),
      drop: () => this.post({ type: 'drop', connection }),
    };
  }

  private receive(message: FromThread): void {
    switch (message.type) {
      case 'data':
        return void this.sockets.get(message.connection)?.push(Buffer.from(message.bytes.buffer));
      case 'end':
        this.sockets.get(message.connection)?.push(null);
        return void this.sockets.delete(message.connection);
      case 'echo':
        return void setTimeout(() => this.post(message), ECHO_DELAY_MS);
      case 'crash':
        return void (this.crashReason ??= message.reason);
      case 'ready':
        return;
    }
  }

  private post(message: ToThread, transfer?: ArrayBuffer[]): void {
    this.worker.postMessage(message, transfer);
  }
}
