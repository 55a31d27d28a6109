import createClient from 'openapi-fetch';
import { ApiError, errorOf } from './error';
import { queryClient, rereadSession, SESSION_KEY } from './query-client';
import type { components, paths } from './schema';

export type Schemas = components['schemas'];

const UNREACHABLE = 'The service cannot be reached. Check your connection.';
const UNANSWERED = 'The service did not answer, so this may or may not have been done. It is safe to try again.';

/** The idempotency keys of the requests that got no answer, so that sending one again cannot create anything twice. */
const unanswered = new Map<string, string>();

/** Once the user has given up on a request, sending the same again means to create another. */
export function forgetUnanswered(): void {
  unanswered.clear();
}

const identity = (): Schemas['IdentityDto'] | null | undefined => queryClient.getQueryData(SESSION_KEY);

/** Every request goes through here. */
export async function send(request: Request): Promise<Response> {
  const body = (await request.text()) || undefined;
  if (request.method !== 'POST' || !identity()) return sendInSession(request, body);
  const content = `${request.url} ${body}`;
  // `crypto.randomUUID` is missing on a page that is served over plain HTTP.
  const key = unanswered.get(content) ?? crypto.getRandomValues(new Uint32Array(4)).join('-');
  unanswered.set(content, key);
  request.headers.set('Idempotency-Key', key);
  const response = await sendInSession(request, body);
  // A proxy that has lost the service's answer gives one of these.
  if (response.status < 500) unanswered.delete(content);
  return response;
}

/**
 * A refusal may mean that the session has ended or that the role has changed, so the session is read again. It may also
 * have been renewed in another window, and the request is then repeated with the new CSRF token.
 */
async function sendInSession(request: Request, body: string | undefined): Promise<Response> {
  const before = identity();
  const isWrite = request.method !== 'GET';
  if (before?.csrfToken && isWrite) request.headers.set('X-CSRF-Token', before.csrfToken);
  const { url, method, headers, signal } = request;
  const response = await fetch(url, { method, headers, signal, body }).catch((error: unknown) => {
    throw signal.aborted ? error : new ApiError(0, isWrite ? UNANSWERED : UNREACHABLE);
  });
  if (!before || ![401, 403].includes(response.status) || url.endsWith('/api/auth/session')) return response;
  await rereadSession();
  const after = identity();
  const isRenewed = after?.user?.id === before.user?.id && after?.csrfToken !== before.csrfToken;
  return isRenewed ? sendInSession(request, body) : response;
}

export const api = createClient<paths>({ fetch: send });

/** The answer's body, or a thrown `ApiError`: `unwrap(api.GET('/api/projects'))`. */
export async function unwrap<Data>(call: Promise<{ data?: Data; error?: unknown; response: Response }>): Promise<Data> {
  const { data, error, response } = await call;
  if (!response.ok) throw errorOf(response.status, error);
  return data as Data;
}

const KEEP_URL_MS = 60_000;

export function saveFile(fileName: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_URL_MS);
}

/** Saves a route's answer as a file, or throws its error. With a `body` it is a POST. */
export async function download(url: string, fileName: string, body?: unknown): Promise<void> {
  const post = { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) };
  const response = await send(new Request(url, body === undefined ? {} : post));
  if (!response.ok) throw errorOf(response.status, await response.json().catch(() => null));
  saveFile(fileName, await response.blob());
}
