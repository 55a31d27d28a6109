import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { connect, isIP, isIPv6, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { splitCredentials } from '../http/credentials.js';
import { UpstreamError } from '../http/upstream-error.js';

/** Opens a TCP connection to an IP address. The signal ends the attempt, but not a connection that was made. */
export type OpenSocket = (address: string, port: number, signal: AbortSignal) => Promise<Socket>;

export const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, '');
export const portOf = (url: URL): number => Number(url.port || (url.protocol === 'https:' ? 443 : 80));

export const connectDirectly: OpenSocket = (host, port, signal) => opened(connect({ host, port }), 'connect', signal);

/** The tunnel is requested by IP address, because a proxy that resolved the name itself could get another answer. */
export function connectThroughProxy(proxy: string, openSocket: OpenSocket): OpenSocket {
  const { url, credentials } = splitCredentials(proxy);
  return async (address, port, signal) => {
    const target = `${isIPv6(address) ? `[${address}]` : address}:${port}`;
    const socket = await secureFor(url, await openSocket(hostOf(url), portOf(url), signal), signal);
    try {
      const asking = request({
        method: 'CONNECT',
        path: target,
        headers: {
          host: target,
          connection: 'keep-alive',
          ...(credentials && { 'proxy-authorization': credentials.authorization }),
        },
        createConnection: () => socket,
      });
      asking.on('error', () => undefined).end();
      const [{ statusCode }] = (await once(asking, 'connect', { signal })) as [IncomingMessage];
      if (statusCode === 200) return socket;
      throw new UpstreamError('network', `The outbound proxy refused the connection with HTTP ${statusCode}.`);
    } catch (error) {
      socket.destroy();
      throw error;
    }
  };
}

/** Starts TLS for an HTTPS URL. The certificate must match the URL's host, whichever address the socket connects to. */
export async function secureFor(url: URL, socket: Socket, signal: AbortSignal): Promise<Socket> {
  if (url.protocol !== 'https:') return socket;
  const host = hostOf(url).replace(/\.$/, '');
  return opened(connectTls({ socket, host, servername: isIP(host) ? undefined : host }), 'secureConnect', signal);
}

export async function opened(socket: Socket, event: string, signal: AbortSignal): Promise<Socket> {
  // The socket has no listener while it is handed over, and an unhandled error would end the process.
  socket.on('error', () => undefined);
  try {
    await once(socket, event, { signal });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
