import { once } from 'node:events';
import { request, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import { isIP, type Socket } from 'node:net';
import { Failure } from '../../core/model/errors.js';
import { MEGABYTE } from '../../core/model/units.js';
import { classifyAddress, isAddressAllowed } from '../../core/network/address-rules.js';
import type { Cidr } from '../../core/network/cidr.js';
import { REDIRECTS } from '../../core/network/http.js';
import { Deadline } from '../http/deadline.js';
import { decodeBody } from '../http/decode-body.js';
import { UpstreamError } from '../http/upstream-error.js';
import { connectDirectly, connectThroughProxy, hostOf, portOf, secureFor, type OpenSocket } from './connect.js';
import { nameResolver, type ResolveName } from './dns.js';

const CHECK_MS = 5000;
const NEXT_ADDRESS_MS = 3000;
/** Any other header may hold a secret, so it is not sent after a redirect to another origin. */
const HARMLESS_HEADERS = new Set(['accept', 'accept-encoding', 'content-type', 'user-agent']);

export interface GuardOptions {
  readonly allowCidrs?: readonly Cidr[];
  readonly proxy?: string;
  readonly dnsServers?: readonly string[];
  readonly resolve?: ResolveName;
  readonly openSocket?: OpenSocket;
}

export interface GuardedRequest {
  readonly url: string | URL;
  readonly method?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array;
  /** The time allowed for DNS, connections, redirects and the body together. The default is 30 seconds. */
  readonly timeoutMs?: number;
  /** The limit on the decompressed body. The default is 1 MB. */
  readonly maxBytes?: number;
  /** Ends the request once the status and headers are in, and gives an empty body. */
  readonly ignoreBody?: boolean;
  /** The default is 0, which returns a redirect like any other response. */
  readonly maxRedirects?: number;
  readonly signal?: AbortSignal;
}

export interface GuardedResponse {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  /** The final URL, after redirects. */
  readonly url: URL;
  readonly body: Buffer;
}

interface Hop {
  readonly url: URL;
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array;
}

/** Every request to a URL from a user goes through this client. It reuses no connection, so each one is checked. */
export class GuardedClient {
  private readonly allowed: readonly Cidr[];
  private readonly resolve: ResolveName;
  private readonly openSocket: OpenSocket;

  constructor({ allowCidrs = [], proxy, dnsServers = [], resolve, openSocket = connectDirectly }: GuardOptions = {}) {
    this.allowed = allowCidrs;
    this.resolve = resolve ?? nameResolver(dnsServers);
    this.openSocket = proxy === undefined ? openSocket : connectThroughProxy(proxy, openSocket);
  }

  /** Checks a URL that is about to be stored. A name that does not resolve yet is accepted. */
  async checkUrl(url: string | URL): Promise<void> {
    try {
      await this.addressesOf(parseUrl(url), AbortSignal.timeout(CHECK_MS));
    } catch (error) {
      if (error instanceof UpstreamError && error.fault === 'address') throw new Failure('invalid', error.message);
    }
  }

  /** Any HTTP status is an answer; every other failure is an `UpstreamError`. */
  async request(options: GuardedRequest): Promise<GuardedResponse> {
    const { timeoutMs = 30_000, maxBytes = MEGABYTE, maxRedirects = 0, signal } = options;
    const headers = Object.fromEntries(Object.entries(options.headers ?? {}).map(([k, v]) => [k.toLowerCase(), v]));
    const method = options.method?.toUpperCase() ?? 'GET';
    let hop: Hop = { url: parseUrl(options.url), method, headers, body: options.body };
    const deadline = new Deadline(timeoutMs, signal ? [signal] : []);
    try {
      for (let redirects = 0; ; redirects++) {
        const response = await this.send(hop, deadline.signal);
        const { statusCode: status = 0, headers } = response;
        if (maxRedirects === 0 || !REDIRECTS.has(status) || headers.location === undefined) {
          if (options.ignoreBody) response.destroy();
          const body = options.ignoreBody ? Buffer.alloc(0) : await readBody(response, hop, maxBytes);
          // A body without a stated length also ends when the deadline closes its connection.
          deadline.signal.throwIfAborted();
          return { status, headers, url: hop.url, body };
        }
        response.destroy();
        if (redirects === maxRedirects) {
          throw new UpstreamError('redirect', `${hop.url.origin} redirected more than ${maxRedirects} times.`);
        }
        hop = redirected(hop, status, headers.location);
      }
    } catch (error) {
      throw deadline.explain(error, hop.url.origin);
    } finally {
      deadline.abort();
    }
  }

  private async send({ url, method, headers, body }: Hop, signal: AbortSignal): Promise<IncomingMessage> {
    const socket = await secureFor(url, await this.connect(url, signal), signal);
    signal.addEventListener('abort', () => socket.destroy(new Error('Aborted')), { once: true });
    const sending = request({
      method,
      path: url.pathname + url.search,
      headers: { host: url.host, 'user-agent': 'lockwarden', 'accept-encoding': 'gzip', ...headers },
      createConnection: () => socket,
    });
    sending.on('error', () => undefined).end(body);
    const [response] = (await once(sending, 'response', { signal })) as [IncomingMessage];
    return response;
  }

  private async connect(url: URL, signal: AbortSignal): Promise<Socket> {
    const addresses = await this.addressesOf(url, signal);
    for (const address of addresses.slice(0, -1)) {
      const attempt = new Deadline(NEXT_ADDRESS_MS, [signal]);
      const socket = await this.openSocket(address, portOf(url), attempt.signal).catch(() => undefined);
      attempt.abort();
      if (socket) return socket;
      signal.throwIfAborted();
    }
    return this.openSocket(addresses.at(-1)!, portOf(url), signal);
  }

  /** Refuses a name if any of its addresses is refused. IPv4 comes first, as many networks have no route for IPv6. */
  async addressesOf(url: URL, signal: AbortSignal): Promise<string[]> {
    signal.throwIfAborted();
    // The URL parser has already turned octal, hexadecimal and shortened literals into the plain form.
    const host = hostOf(url);
    const addresses = isIP(host) ? [host] : await Promise.race([this.resolve(host).catch(() => []), aborted(signal)]);
    if (addresses.length === 0) throw new UpstreamError('network', `The name ${host} could not be resolved.`);
    const refused = addresses.find((address) => !isAddressAllowed(address, this.allowed));
    if (refused === undefined) return [...addresses].sort((a, b) => isIP(a) - isIP(b));
    const reason =
      classifyAddress(refused) === 'private'
        ? 'a private or special address outside OUTBOUND_ALLOW_CIDRS'
        : "a cloud's metadata address, which is never allowed";
    throw new UpstreamError('address', `The host ${url.hostname} is refused: it has ${reason}.`);
  }
}

async function aborted(signal: AbortSignal): Promise<never> {
  await once(signal, 'abort');
  throw signal.reason;
}

function parseUrl(address: string | URL, base?: URL): URL {
  const url = URL.canParse(String(address), base?.href) ? new URL(address, base) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    throw new UpstreamError('address', 'The address is not an HTTP or HTTPS URL.');
  }
  if (url.username !== '' || url.password !== '') {
    throw new UpstreamError('address', 'The URL must not hold a user name or password.');
  }
  return url;
}

function redirected(from: Hop, status: number, location: string): Hop {
  const url = parseUrl(location, from.url);
  if (from.url.protocol === 'https:' && url.protocol === 'http:') {
    throw new UpstreamError('redirect', `${from.url.origin} redirected from HTTPS to plain HTTP.`);
  }
  // RFC 9110, 15.4.
  const becomesGet = status === 303 ? from.method !== 'HEAD' : status < 303 && from.method === 'POST';
  const kept = Object.entries(from.headers)
    .filter(([name]) => url.origin === from.url.origin || HARMLESS_HEADERS.has(name))
    .filter(([name]) => !(becomesGet && name.startsWith('content-')));
  return { ...from, url, headers: Object.fromEntries(kept), ...(becomesGet && { method: 'GET', body: undefined }) };
}

async function readBody(response: IncomingMessage, { method, url }: Hop, maxBytes: number): Promise<Buffer> {
  // These responses name the encoding of a body that they do not send.
  if (method === 'HEAD' || response.statusCode === 204 || response.statusCode === 304) return Buffer.alloc(0);
  const parts: Buffer[] = [];
  for await (const part of decodeBody(response, response.headers['content-encoding'], maxBytes, url.origin)) {
    parts.push(part);
  }
  return Buffer.concat(parts);
}
