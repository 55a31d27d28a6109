import { StringDecoder } from 'node:string_decoder';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { MEGABYTE } from '../../core/model/units.js';
import { retryAfterMs } from '../../core/network/http.js';
import type { Credentials } from '../http/credentials.js';
import type { OperatorHttpClient } from '../http/operator-http-client.js';
import { UpstreamError } from '../http/upstream-error.js';
import type { ByteBudget } from './byte-budget.js';
import { type Fields, JsonPicker } from './json-picker.js';
import { conditionalHeaders, type Validators, validatorsOf } from './validators.js';

/** The document of a much-published npm package runs to tens of megabytes. */
const LIMITS = { maxBytes: 128 * MEGABYTE, deadlineMs: 60_000, idleMs: 15_000 };
/** After reading this much of a document, the reader lets other work run. */
const BYTES_PER_TURN = 128 * 1024;

export type JsonObject = Readonly<Record<string, unknown>>;

export interface RegistryConnection {
  readonly http: Pick<OperatorHttpClient, 'read'>;
  /** Without its `user:password@` part. */
  readonly url: URL;
  readonly credentials?: Credentials;
  /** All registries share one. */
  readonly budget: ByteBudget;
  /** Called whenever the registry answers that it is asked too much. */
  readonly onBusy: () => void;
}

export interface DocumentRequest {
  readonly url: URL;
  readonly fields: Fields;
  /** Those of the copy that the caller has. */
  readonly validators?: Validators;
  readonly signal: AbortSignal;
}

export type DocumentAnswer =
  | { readonly status: 'read'; readonly document: JsonObject; readonly validators?: Validators }
  | { readonly status: 'unchanged' | 'missing'; readonly document?: undefined };

/** A 429 that retries did not get past. */
export class RateLimited extends UpstreamError {
  constructor(
    origin: string,
    readonly waitMs: number | undefined,
  ) {
    super('status', `${origin} is limiting requests (HTTP 429).`, 429);
  }
}

/** Streams a document, and keeps only the fields asked for. */
export async function getJson(
  { http, credentials, budget, onBusy }: RegistryConnection,
  { url, fields, validators, signal }: DocumentRequest,
): Promise<DocumentAnswer> {
  const sent = { accept: 'application/json', ...conditionalHeaders(validators) };
  const options = { ...LIMITS, credentials, signal, onBusy, headers: sent };
  const { status, headers, body } = await http.read(url, options, (chunks, response) =>
    response.status === 200 ? pick(chunks, fields, budget, url) : discard(chunks),
  );
  if (status === 304 && validators) return { status: 'unchanged' };
  if (status === 404 || status === 410) return { status: 'missing' };
  if (status === 429) throw new RateLimited(url.origin, retryAfterMs(headers['retry-after'], Date.now()));
  if (status !== 200) {
    const hint = status === 401 || status === 403 ? '; check its credentials' : '';
    throw new UpstreamError('status', `${url.origin} answered HTTP ${status}${hint}.`, status);
  }
  const document = objectOf(body);
  if (!document) throw malformed(url, 'a JSON object');
  return { status: 'read', document, validators: validatorsOf(headers) };
}

async function pick(chunks: AsyncIterable<Buffer>, fields: Fields, budget: ByteBudget, url: URL): Promise<unknown> {
  const decoder = new StringDecoder();
  const picker = new JsonPicker(fields);
  let readThisTurn = 0;
  try {
    for await (const chunk of chunks) {
      picker.write(decoder.write(chunk));
      if (picker.size > LIMITS.maxBytes) {
        throw new UpstreamError('too-large', `${url.origin} sent a document that is too large to hold.`);
      }
      await budget.hold(picker, picker.size);
      readThisTurn += chunk.length;
      if (readThisTurn < BYTES_PER_TURN) continue;
      readThisTurn = 0;
      await nextTurn();
    }
    return picker.end();
  } catch (error) {
    throw error instanceof SyntaxError ? malformed(url, 'JSON') : error;
  } finally {
    budget.release(picker);
  }
}

/** A connection is used again only if its body was read to the end. */
async function discard(chunks: AsyncIterable<Buffer>): Promise<void> {
  for await (const _ of chunks);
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
