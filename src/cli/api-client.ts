import type { IncomingMessage } from 'node:http';
import { Failure, messageOf, type FailureKind } from '../core/model/errors.js';
import { LIMITS } from '../core/model/limits.js';
import { decodeText } from '../core/model/decode-text.js';
import { MEGABYTE } from '../core/model/units.js';
import { proxySettingsFor, type ProxySettings } from './service-proxy.js';
import { say } from './terminal.js';

export interface Call {
  readonly body?: unknown;
  /** Makes a creating call safe to repeat. */
  readonly idempotencyKey?: string;
}

/** This is the first wait after a 429 or 503. Each later one is twice the last, up to ten times this. */
const FIRST_WAIT_MS = 1_000;
/** Rate limits count by the minute, and other jobs may share them. */
const TOTAL_WAIT_MS = 300_000;
const IDLE_TIMEOUT_MS = 600_000;
const BUSY: Readonly<Record<number, string>> = {
  429: "The service's rate limit is reached",
  503: 'The service is busy',
};
const KINDS: Readonly<Record<number, FailureKind>> = {
  400: 'invalid',
  401: 'unauthorized',
  403: 'forbidden',
  404: 'not-found',
  409: 'conflict',
  413: 'too-large',
  429: 'rate-limited',
  503: 'unavailable',
};

interface Answer {
  readonly status: number;
  readonly bytes: Buffer;
}

/** Calls a Lockwarden service. It follows no redirect, so that the key goes nowhere else. */
export class ApiClient {
  constructor(
    /** The service's root, without a final slash. */
    readonly url: string,
    private readonly key: string,
    private readonly proxy?: ProxySettings,
  ) {}

  /** Returns undefined without LOCKWARDEN_URL. It reads no `.env`, so a scanned tree cannot choose who gets the key. */
  static fromEnvironment(env = process.env): ApiClient | undefined {
    const text = env.LOCKWARDEN_URL?.trim();
    if (!text) return undefined;
    const url = URL.canParse(text) ? new URL(text) : undefined;
    if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash) {
      throw new Failure('invalid', "LOCKWARDEN_URL must be the service's root, such as https://lockwarden.example.");
    }
    const key = env.LOCKWARDEN_API_KEY?.trim();
    if (!key) throw new Failure('invalid', 'LOCKWARDEN_URL is set, but LOCKWARDEN_API_KEY is not.');
    if (/[^ -~]/.test(key)) throw new Failure('invalid', 'LOCKWARDEN_API_KEY holds a character that no key has.');
    return new ApiClient(
      url.origin + url.pathname.replace(/\/+$/, '').replace(/\/api$/, ''),
      key,
      proxySettingsFor(url, env),
    );
  }

  /** `what` names the command or option that cannot work without a service. */
  static required(what: string): ApiClient {
    const client = ApiClient.fromEnvironment();
    if (!client) throw new Failure('invalid', `${what} needs a service. Set LOCKWARDEN_URL and LOCKWARDEN_API_KEY.`);
    return client;
  }

  /** `path` begins with `/api`. A refusal is thrown as a `Failure` of its status's kind. */
  async get<T>(path: string): Promise<T> {
    return this.parse(await this.call('GET', path, {})) as T;
  }

  async post<T>(path: string, call: Call = {}): Promise<T> {
    return this.parse(await this.call('POST', path, call)) as T;
  }

  download(path: string): Promise<Buffer> {
    return this.call('GET', path, {});
  }

  /** Returns the error for a response that is JSON but lacks the route's fields. */
  unexpectedResponse(): Failure {
    return new Failure('bad-upstream', `The answer from ${this.url} is not Lockwarden's. Check LOCKWARDEN_URL.`);
  }

  private async call(method: string, path: string, { body, idempotencyKey }: Call): Promise<Buffer> {
    const payload = body === undefined ? undefined : Buffer.from(JSON.stringify(body));
    // A service hangs up on a body past its limit, which would look like a broken network.
    if (payload && payload.length > LIMITS.manifestBodyBytes) {
      const limit = `${LIMITS.manifestBodyBytes / MEGABYTE} MB`;
      throw new Failure(
        'too-large',
        `The files exceed the ${limit} that a service takes. Scan folders apart, or use --exclude.`,
      );
    }
    const headers = {
      accept: 'application/json',
      authorization: `Bearer ${this.key}`,
      'user-agent': 'lockwarden-cli',
      ...(payload && { 'content-type': 'application/json', 'content-length': String(payload.length) }),
      ...(idempotencyKey !== undefined && { 'idempotency-key': idempotencyKey }),
    };
    for (let attempt = 0, waited = 0; ; attempt++) {
      const answer = await this.exchange(method, path, headers, payload).catch((error: unknown) => {
        const cause = messageOf(error) || (error as NodeJS.ErrnoException).code;
        const settings = this.proxy ? 'LOCKWARDEN_URL, HTTPS_PROXY, HTTP_PROXY and NO_PROXY' : 'LOCKWARDEN_URL';
        throw new Failure('unavailable', `${this.url} gave no answer (${cause}). Check ${settings}.`);
      });
      const busy = BUSY[answer.status];
      if (!busy || waited >= TOTAL_WAIT_MS) return this.accept(answer);
      if (attempt === 0) say(`${busy}. Waiting, for up to ${Math.ceil(TOTAL_WAIT_MS / 1000)} seconds.`);
      // Jobs that were refused together should not come back together.
      const wait = FIRST_WAIT_MS * Math.min(2 ** attempt, 10) * (1 - Math.random() / 4);
      waited += wait;
      await new Promise((resolve) => setTimeout(resolve, wait));
    }
  }

  private async exchange(
    method: string,
    path: string,
    headers: Record<string, string>,
    body?: Buffer,
  ): Promise<Answer> {
    if (this.proxy) {
      // Node 20's own client knows no proxy, and undici takes too long to load for the calls that need none.
      const { EnvHttpProxyAgent, request } = await import('undici');
      const dispatcher = new EnvHttpProxyAgent(this.proxy);
      try {
        const timeouts = { headersTimeout: IDLE_TIMEOUT_MS, bodyTimeout: IDLE_TIMEOUT_MS };
        const response = await request(this.url + path, { method, headers, body, dispatcher, ...timeouts });
        return { status: response.statusCode, bytes: Buffer.from(await response.body.arrayBuffer()) };
      } finally {
        await dispatcher.destroy();
      }
    }
    const { request } = await (this.url.startsWith('https:') ? import('node:https') : import('node:http'));
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const sent = request(this.url + path, { method, headers, agent: false, timeout: IDLE_TIMEOUT_MS }, resolve);
      sent.on('error', reject).on('timeout', () => sent.destroy(new Error('timed out')));
      sent.end(body);
    });
    const chunks: Buffer[] = [];
    await new Promise((resolve, reject) => {
      response.on('data', (chunk: Buffer) => chunks.push(chunk));
      response.on('end', resolve).on('error', reject);
    });
    return { status: response.statusCode ?? 0, bytes: Buffer.concat(chunks) };
  }

  private parse(bytes: Buffer): object {
    const body = parseObject(bytes);
    if (!body) throw this.unexpectedResponse();
    return body;
  }

  private accept({ status, bytes }: Answer): Buffer {
    if (status >= 200 && status < 300) return bytes;
    const body = parseObject(bytes);
    const stated = typeof body?.error === 'string' ? body.error.replaceAll(this.key, '…').replaceAll('\n', ' ') : '';
    const advice =
      status === 401 ? ' Check LOCKWARDEN_API_KEY.' : stated || status >= 500 ? '' : ' Check LOCKWARDEN_URL.';
    throw new Failure(
      KINDS[status] ?? 'bad-upstream',
      `${this.url} answered ${status}${stated ? `: ${stated}` : '.'}${advice}`,
    );
  }
}

function parseObject(bytes: Buffer): { readonly error?: unknown } | undefined {
  try {
    const value: unknown = JSON.parse(decodeText(bytes));
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}
