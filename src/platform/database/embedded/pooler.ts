import { StatementError, type Backend } from './backend.js';
import { Session } from './session.js';
import { SharedBackend } from './shared-backend.js';
import { asksForEncryption, fatalError, greeting, MessageReader, startupSettings, typeOf } from './wire.js';

export interface Clients {
  send(connection: number, messages: Buffer[]): void;
  end(connection: number): void;
  /** Resolves once the clients' thread has had time to act on everything that it was sent. */
  caughtUp(): Promise<void>;
}

/** A transaction-mode pooler. Connections get the backend in order of arrival, for one transaction each. */
export class Pooler {
  private readonly readers = new Map<number, MessageReader>();
  private readonly sessions = new Map<number, Session>();
  private readonly waiting = new Set<Session>();
  private readonly departed: Session[] = [];
  private readonly shared: SharedBackend;
  private holder?: Session;
  private stallTimer?: NodeJS.Timeout;

  constructor(
    private readonly backend: Backend,
    private readonly clients: Clients,
    private readonly idleTransactionLimitMs: number,
  ) {
    this.shared = new SharedBackend(backend);
  }

  open(connection: number): void {
    this.readers.set(connection, new MessageReader());
  }

  receive(connection: number, bytes: Buffer): void {
    const reader = this.readers.get(connection);
    if (!reader) return;
    reader.push(bytes);
    try {
      this.read(connection, reader);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.remove(connection, fatalError('08P01', error.message));
    }
    this.serve();
  }

  drop(connection: number): void {
    this.remove(connection);
    this.serve();
  }

  /** Rolls back the open transaction, answers what was waiting behind it, and ends every connection. */
  close(): void {
    const finalMessage = fatalError('57P01', 'terminating connection because the embedded database is closing');
    while (this.holder) {
      this.remove(this.holder.id, finalMessage);
      this.serve();
    }
    for (const connection of this.readers.keys()) this.remove(connection, finalMessage);
  }

  private read(connection: number, reader: MessageReader): void {
    let session = this.sessions.get(connection);
    for (let next; (next = reader.next({ typed: session !== undefined }));) {
      if (session) session.add(next);
      else if (asksForEncryption(next)) this.clients.send(connection, [Buffer.from('N')]);
      else {
        session = new Session(connection, startupSettings(next));
        this.sessions.set(connection, session);
        this.clients.send(connection, greeting(connection));
      }
    }
    if (session) this.enqueue(session);
  }

  private enqueue(session: Session): void {
    const [batch] = session.batches;
    // Closing does not need the backend, so a connection can close while another one holds it.
    if (batch?.some((part) => typeOf(part) === 'X')) this.remove(session.id);
    else if (batch) this.waiting.add(session);
  }

  private serve(): void {
    for (;;) {
      if (!this.holder) for (const session of this.departed.splice(0)) this.shared.forget(session);
      const session = this.holder ?? this.waiting.values().next().value;
      if (!session || !this.waiting.delete(session)) break;
      this.runNextBatch(session);
    }
    if (this.holder && this.waiting.size > 0) this.watchForStall(this.holder);
  }

  private runNextBatch(session: Session): void {
    this.stopWatching();
    try {
      const { answer, idle } = this.shared.run(session, session.batches.shift() ?? []);
      this.holder = idle ? undefined : session;
      this.clients.send(session.id, answer);
    } catch (error) {
      if (!(error instanceof StatementError)) throw error;
      return this.remove(session.id, fatalError('22023', error.message));
    }
    if (!this.holder) this.backend.checkpointIfDue();
    this.enqueue(session);
  }

  private remove(connection: number, finalMessage?: Buffer): void {
    if (!this.readers.delete(connection)) return;
    if (finalMessage) this.clients.send(connection, [finalMessage]);
    this.clients.end(connection);
    const session = this.sessions.get(connection);
    if (!session) return;
    this.sessions.delete(connection);
    this.waiting.delete(session);
    this.departed.push(session);
    if (this.holder !== session) return;
    this.holder = undefined;
    this.stopWatching();
    this.shared.rollBack();
  }

  private watchForStall(holder: Session): void {
    if (this.stallTimer) return;
    const timer = setTimeout(() => {
      // A connection is not stalled if only a busy event loop kept it from sending its next statement.
      void this.clients.caughtUp().then(() => {
        if (this.stallTimer === timer) this.endStall(holder);
      });
    }, this.idleTransactionLimitMs);
    this.stallTimer = timer;
  }

  private endStall(holder: Session): void {
    this.stopWatching();
    if (this.waiting.size === 0) return;
    const reason =
      `transaction rolled back after idling for ${this.idleTransactionLimitMs} ms while other connections waited: ` +
      'the embedded database runs one transaction at a time, so none may wait for another connection or the network';
    this.remove(holder.id, fatalError('25P03', reason));
    this.serve();
  }

  private stopWatching(): void {
    clearTimeout(this.stallTimer);
    this.stallTimer = undefined;
  }
}
