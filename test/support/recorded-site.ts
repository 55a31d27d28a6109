import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { parseCidr } from '../../src/core/network/cidr.js';
import { connectDirectly } from '../../src/upstream/outbound/connect.js';

let sites = 0;

/** A name of its own for each site, since the rate and the back-off are kept by name. */
export const newHost = () => `site-${++sites}.example.test`;

/**
 * A site on loopback, over HTTP and, given `tls` (a server's options), over HTTPS. A service reaches it at `httpUrl` and
 * `httpsUrl`. In this process, `guard` also leads ports 80 and 443 to it, records the connections, and reaches nothing else.
 */
export async function startSite(handle, { host = newHost(), tls } = {}) {
  const requests = [];
  const connections = [];
  const lookedUp = [];
  const record = (request, response) => {
    const { method, url, headers, socket } = request;
    requests.push({ method, url, headers, secure: Boolean(socket.encrypted), at: performance.now() });
    handle(request, response);
  };
  const servers = [createServer(record), ...(tls ? [createHttpsServer(tls, record)] : [])];
  await Promise.all(servers.map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
  const [httpPort, httpsPort] = servers.map((server) => server.address().port);
  const ports = { 80: httpPort, 443: httpsPort, [httpPort]: httpPort, [httpsPort]: httpsPort };
  return {
    host,
    servers,
    requests,
    connections,
    lookedUp,
    httpUrl: `http://${host}:${httpPort}/`,
    httpsUrl: httpsPort && `https://${host}:${httpsPort}/`,
    guard: {
      allowCidrs: [parseCidr('127.0.0.1')],
      async resolve(name) {
        lookedUp.push(name);
        return ['127.0.0.1'];
      },
      async openSocket(address, port, signal) {
        connections.push({ address, port, at: performance.now() });
        if (!ports[port]) throw Object.assign(new Error('Closed'), { code: 'ECONNREFUSED' });
        return connectDirectly('127.0.0.1', ports[port], signal);
      },
    },
    async close() {
      const closed = servers.map((server) => new Promise((resolve) => server.close(resolve)));
      for (const server of servers) server.closeAllConnections();
      await Promise.all(closed);
    },
  };
}
