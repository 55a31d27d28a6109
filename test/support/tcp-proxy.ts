import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** Stands between the service and a test server, so that a test can take that server away. */
export async function startTcpProxy(host, targetPort) {
  const sockets = new Set();
  /** Each open socket that still passes on what it gets, and to which. */
  const peers = new Map();
  let frozen = false;
  const server = createServer({ noDelay: true, allowHalfOpen: true }, (near) => {
    const far = connect({ port: targetPort, host, noDelay: true, allowHalfOpen: true });
    for (const [socket, peer] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(socket);
      peers.set(socket, peer);
      socket.on('error', () => peers.get(socket)?.destroy());
      socket.on('close', () => [sockets, peers].forEach((each) => each.delete(socket)));
      if (!frozen) socket.pipe(peer);
    }
  });
  const listen = (port) => once(server.listen(port, '127.0.0.1'), 'listening');
  await listen(0);
  const { port } = server.address();
  return {
    port,
    restore: () => listen(port),
    cut() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
    /** Holds back all traffic, of new connections too, until the returned function is called. */
    freeze() {
      frozen = true;
      for (const socket of peers.keys()) socket.unpipe();
      return () => {
        frozen = false;
        for (const [socket, peer] of peers) socket.pipe(peer);
      };
    },
    /** The open connections lose everything from now on, even that one end has closed. New ones work. */
    silence() {
      for (const socket of peers.keys()) socket.unpipe().resume();
      peers.clear();
    },
  };
}
