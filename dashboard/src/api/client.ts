import createClient from 'openapi-fetch';
import { ApiError, errorOf } from './error';
import { queryClient, rereadSession, SESSION_KEY } from './query-client';
import type { components, paths } from './schema';

export type Schemas = components['schemas'];

/** Adds the CSRF token. After a 401 the session is read again, which leads to the login if it has ended. */
export async function send(request: Request): Promise<Response> {
  const token = queryClient.getQueryData<Schemas['IdentityDto'] | null>(SESSION_KEY)?.csrfToken;
  if (token && request.method !== 'GET') request.headers.set('X-CSRF-Token', token);
  const response = await fetch(request).catch((error: unknown) => {
    throw request.signal.aborted ? error : new ApiError(0, 'The service cannot be reached. Check your connection.');
  });
  if (response.status === 401 && token) rereadSession();
  return response;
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
