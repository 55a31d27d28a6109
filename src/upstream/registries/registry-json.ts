import { MEGABYTE } from '../../core/model/units.js';
import { retryAfterMs } from '../../core/network/http.js';
import type { Credentials } from '../http/credentials.js';
import type { OperatorHttpClient } from '../http/operator-http-client.js';
import { UpstreamError } from '../http/upstream-error.js';

/** The document of a much-published npm package runs to tens of megabytes. */
const LIMITS = { maxBytes: 128 * MEGABYTE, deadlineMs: 60_000, idleMs: 15_000 };

export type JsonObject = Readonly<Record<string, unknown>>;

export interface RegistryConnection {
  readonly http: Pick<OperatorHttpClient, 'get'>;
  /** Without its `user:password@` part. */
  readonly url: URL;
  readonly credentials?: Credentials;
}

/** A 429 that retries did not get past. */
export class RateLimited extends UpstreamError {
  constructor(
    origin: string,
    readonly waitMs: number | undefined,
  ) {
    super('status', `${origin} is limiting requests (HTTP 429).`, 429);
  }
}

/** Null when the document does not exist. */
export async function getJson(
  { http, credentials }: RegistryConnection,
  url: URL,
  signal: AbortSignal,
): Promise<JsonObject | null> {
  const options = { ...LIMITS, credentials, signal, headers: { accept: 'application/json' } };
  const { status, headers, body } = await http.get(url, options);
  if (status === 404 || status === 410) return null;
  if (status === 429) throw new RateLimited(url.origin, retryAfterMs(headers['retry-after'], Date.now()));
  if (status !== 200) {
    const hint = status === 401 || status === 403 ? '; check its credentials' : '';
    throw new UpstreamError('status', `${url.origin} answered HTTP ${status}${hint}.`, status);
  }
  let document: unknown;
  try {
    // TextDecoder drops the byte order mark that some NuGet servers write.
    document = JSON.parse(new TextDecoder().decode(body));
  } catch {
    throw malformed(url, 'JSON');
  }
  const object = objectOf(document);
  if (!object) throw malformed(url, 'a JSON object');
  return object;
}

export function malformed(url: URL, expected: string): UpstreamError {
  return new UpstreamError('malformed', `${url.origin} did not answer with ${expected}.`);
}

/** `path` below `base`, whether or not that ends in a slash, keeping its query. */
export function below(base: URL, path: string): URL {
  const url = new URL(base);
  url.pathname = `${base.pathname.replace(/\/$/, '')}/${path}`;
  return url;
}

export function objectOf(value: unknown): JsonObject | undefined {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as JsonObject) : undefined;
}

export function objectsOf(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter((item): item is JsonObject => objectOf(item) !== undefined) : [];
}

/** Undefined for blank text too. */
export function textOf(value: unknown): string | undefined {
  return (typeof value === 'string' && value.trim()) || undefined;
}
