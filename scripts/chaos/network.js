import { setTimeout } from 'node:timers/promises';
import { startTcpProxy } from '../../test/support/tcp-proxy.js';

/** The processes' way to one server, on which connections can freeze or go silent. */
export class Network {
  /** Rises when a fault begins and when it ends, as a server's does. */
  changes = 0;

  static async to(server) {
    const url = new URL(server.url);
    const proxy = await startTcpProxy(url.hostname, Number(url.port));
    url.port = proxy.port;
    return Object.assign(new Network(), { proxy, url: url.href });
  }

  async freeze(ms) {
    this.changes += 1;
    const thaw = this.proxy.freeze();
    await setTimeout(ms);
    thaw();
    this.changes += 1;
  }

  silence() {
    this.changes += 2;
    this.proxy.silence();
  }

  close() {
    this.proxy.cut();
  }
}
