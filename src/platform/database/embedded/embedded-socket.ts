import { Duplex } from 'node:stream';
import { transferable } from './thread-messages.js';

export interface Link {
  send(bytes: Uint8Array<ArrayBuffer>): void;
  drop(): void;
}

/** Stands in for the `net.Socket` of a node-postgres client, and carries its bytes to the database thread. */
export class EmbeddedSocket extends Duplex {
  private link?: Link;

  constructor(private readonly openConnection: (socket: EmbeddedSocket) => Link) {
    super({ allowHalfOpen: false });
  }

  connect(): this {
    process.nextTick(() => {
      try {
        if (this.destroyed) return;
        this.link = this.openConnection(this);
      } catch (error) {
        return this.destroy(error as Error);
      }
      this.emit('connect');
    });
    return this;
  }

  setNoDelay(): this {
    return this;
  }

  setKeepAlive(): this {
    return this;
  }

  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }

  override _read(): void {
    // Answers are pushed as they come.
  }

  // node-postgres corks the messages of one query, so they cross to the thread together.
  override _writev(writes: { chunk: Buffer }[], done: () => void): void {
    this.link?.send(transferable(writes.map(({ chunk }) => chunk)));
    done();
  }

  override _final(done: () => void): void {
    if (this.link) this.link.drop();
    else this.push(null);
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.link?.drop();
    done(error);
  }
}
