import { once } from 'node:events';
import { createServer, type RequestListener, type Server, type ServerResponse } from 'node:http';
import { isIPv6, type AddressInfo } from 'node:net';
import { Failure, messageOf } from '../../core/model/errors.js';
import { MEGABYTE } from '../../core/model/units.js';

/** This is longer than the usual idle timeout of load balancers, so that they close a connection first. */
const KEEP_ALIVE_MS = 65_000;
const DRAIN_MS = 15_000;
/** Lets a lockfile arrive while its sender's key is being looked up. */
const READ_AHEAD_BYTES = 2 * MEGABYTE;

/** The listening socket. Requests wait until `admit`, and those under way are finished by `drain`. */
export class Listener {
  private readonly server: Server;
  private readonly open = new Set<ServerResponse>();
  private waiting: Parameters<RequestListener>[] | undefined = [];

  private constructor(
    private readonly handler: RequestListener,
    private readonly host: string,
  ) {
    this.server = createServer(
      { keepAliveTimeout: KEEP_ALIVE_MS, highWaterMark: READ_AHEAD_BYTES },
      (request, response) => {
        this.open.add(response);
        response.once('close', () => this.open.delete(response));
        if (this.waiting) this.waiting.push([request, response]);
        else handler(request, response);
      },
    );
  }

  static async open(handler: RequestListener, host: string, port: number): Promise<Listener> {
    const listener = new Listener(handler, host);
    await once(listener.server.listen(port, host), 'listening').catch((error: unknown) => {
      throw new Failure('unavailable', `Cannot listen; choose another HOST or PORT (${messageOf(error)}).`);
    });
    return listener;
  }

  get url(): string {
    const { port } = this.server.address() as AddressInfo;
    return `http://${isIPv6(this.host) ? `[${this.host}]` : this.host}:${port}`;
  }

  admit(): void {
    const waiting = this.waiting ?? [];
    this.waiting = undefined;
    for (const [request, response] of waiting) this.handler(request, response);
  }

  async drain(): Promise<void> {
    for (const response of this.open) if (!response.headersSent) response.setHeader('Connection', 'close');
    const sweep = setInterval(() => this.server.closeIdleConnections(), 50);
    const cutOff = setTimeout(() => this.server.closeAllConnections(), this.waiting ? 0 : DRAIN_MS);
    await once(this.server.close(), 'close');
    clearInterval(sweep);
    clearTimeout(cutOff);
  }
}
