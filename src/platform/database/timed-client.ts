import { connect } from 'node:net';
import pg from 'pg';

/** How long a server has to confirm a cancellation or a goodbye, before its connection counts as silent. */
const GRACE_MS = 1000;
const BEGIN = /^(begin|start transaction[a-z, ]*)$/;
const CANCEL_REQUEST_CODE = 80_877_102;

/**
 * A connection whose every query has a deadline. A late query is cancelled, so that it does not keep a server process
 * busy, and its connection is closed if that gets no answer either. Nothing is set for the session or at start-up,
 * which a pooler in transaction mode would leak or refuse.
 */
export abstract class TimedClient extends pg.Client {
  declare private readonly processID: number;
  declare private readonly secretKey: number;
  /** For each query that has no answer yet, the function that ends it. */
  private readonly unanswered = new Set<() => void>();

  protected abstract deadlineMs(): number;

  // The result is `never` to satisfy each of the many overloads. Callbacks and cursors, which we do not use, get no deadline.
  override query(statement: unknown, ...rest: unknown[]): never {
    const ms = this.deadlineMs();
    // The server must give up too, or a transaction whose client went silent would keep its locks.
    const begins = typeof statement === 'string' && BEGIN.test(statement);
    const sent = begins ? `${statement}; set local idle_in_transaction_session_timeout = ${ms}` : statement;
    const answer: unknown = Reflect.apply(super.query.bind(this), undefined, [sent, ...rest]);
    if (!(answer instanceof Promise)) return answer as never;

    const cancel = (): void => {
      clearTimeout(timer);
      this.requestCancellation();
      timer = setTimeout(() => this.abort(`The database did not answer within ${ms} ms`), GRACE_MS);
    };
    let timer = setTimeout(cancel, ms);
    this.unanswered.add(cancel);
    return answer.finally(() => {
      clearTimeout(timer);
      this.unanswered.delete(cancel);
    }) as never;
  }

  /** Treats the running query as if its deadline had passed. */
  cancelQueries(): void {
    for (const cancel of this.unanswered) cancel();
  }

  override end(...callback: unknown[]): never {
    setTimeout(() => this.connection.stream.destroy(), GRACE_MS).unref();
    return Reflect.apply(super.end.bind(this), undefined, callback) as never;
  }

  /** Closes the connection at once, which fails its query. */
  abort(reason: string): void {
    this.connection.stream.destroy(Object.assign(new Error(reason), { code: 'ETIMEDOUT' }));
  }

  /** The protocol takes this request on a connection of its own. node-postgres sends it with no deadline or error handler. */
  private requestCancellation(): void {
    const request = Buffer.alloc(16);
    const words = [request.length, CANCEL_REQUEST_CODE, this.processID, this.secretKey];
    words.forEach((word, index) => request.writeInt32BE(word, index * 4));
    const { host, port } = this;
    const socket = connect(host.startsWith('/') ? { path: `${host}/.s.PGSQL.${port}` } : { host, port });
    socket.on('error', () => undefined).write(request);
    setTimeout(() => socket.destroy(), GRACE_MS).unref();
  }
}
