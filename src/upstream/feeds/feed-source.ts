import { createHash, randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { Failure } from '../../core/model/errors.js';
import { splitCredentials } from '../http/credentials.js';
import type { OperatorHttpClient } from '../http/operator-http-client.js';
import { UpstreamError } from '../http/upstream-error.js';
import { type FeedName, isExploitation } from './feeds.js';

const DOWNLOAD = { maxBytes: 4 * 1024 ** 3, deadlineMs: 60 * 60_000 };
// A bucket that may not be listed answers 403 for a file that it lacks.
const ABSENT_STATUSES = new Set([403, 404, 410]);

export type Downloader = Pick<OperatorHttpClient, 'stream'>;

export interface LocalCopy {
  /** The caller closes it. */
  readonly handle: FileHandle;
  /** Changes whenever the content does; null when the server gives nothing to tell by. */
  readonly stamp: string | null;
}

/** A tree of files under a base URL or a folder. Its failures name neither credentials nor local paths. */
export interface FeedSource {
  /** Tells one source from another without revealing either. */
  readonly key: string;
  readonly isLocal: boolean;
  /** Gives undefined when there is no such file. Read the stream to its end, or destroy it. */
  stream(path: string, signal?: AbortSignal): Promise<Readable | undefined>;
  /** Gives a copy for random access, or undefined when the file still has the given stamp. */
  copyIfChanged(path: string, stamp: string | null, signal?: AbortSignal): Promise<LocalCopy | undefined>;
}

export function openFeedSource(location: string, http: Downloader): FeedSource {
  return sourceAt(location, http, false);
}

/** A source of one file, the location itself. A path given to it only names the file in failures. */
export function openFeedFile(location: string, http: Downloader): FeedSource {
  return sourceAt(location, http, true);
}

function sourceAt(location: string, http: Downloader, isFile: boolean): FeedSource {
  if (/^https?:\/\//i.test(location)) return new HttpSource(location, http, isFile);
  return new LocalSource(/^file:\/\//i.test(location) ? fileURLToPath(location) : resolve(location), isFile);
}

/** KEV and EPSS are single files, and an OSV export is a tree. */
export function openSourceOf(feed: FeedName, location: string, http: Downloader): FeedSource {
  return (isExploitation(feed) ? openFeedFile : openFeedSource)(location, http);
}

/** Returns what may be shown in public of a failure. A system error's own message holds a path, so only its code is given. */
export function describeFeedFailure(error: unknown): string {
  if (error instanceof Failure) return error.message;
  const code = codeOf(error);
  return `The sync failed${code ? ` (${code})` : ''}; the log has the cause.`;
}

class LocalSource implements FeedSource {
  readonly key: string;
  readonly isLocal = true;

  constructor(
    private readonly root: string,
    private readonly isFile: boolean,
  ) {
    this.key = digestOf(root);
  }

  async stream(path: string): Promise<Readable | undefined> {
    return (await this.open(path))?.createReadStream();
  }

  async copyIfChanged(path: string, known: string | null): Promise<LocalCopy | undefined> {
    const handle = await this.open(path);
    if (!handle)
      throw new Failure(
        'bad-upstream',
        this.isFile ? `There is no file at ${path}.` : `The feed's folder has no ${path}.`,
      );
    // The change time also catches a copy that preserved the modification time.
    const { size, mtimeMs, ctimeMs } = await handle.stat();
    const stamp = `${size}:${mtimeMs}:${ctimeMs}`;
    if (stamp !== known) return { handle, stamp };
    await handle.close();
    return undefined;
  }

  private async open(path: string): Promise<FileHandle | undefined> {
    try {
      return await open(this.isFile ? this.root : join(this.root, path));
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return undefined;
      const file = this.isFile ? `The file at ${path}` : `${path} in the feed's folder`;
      throw new Failure('bad-upstream', `${file} cannot be read (${codeOf(error)}).`);
    }
  }
}

class HttpSource implements FeedSource {
  readonly key: string;
  readonly isLocal = false;

  constructor(
    private readonly base: string,
    private readonly http: Downloader,
    private readonly isFile: boolean,
  ) {
    const { origin, pathname } = splitCredentials(base).url;
    this.key = digestOf(origin + pathname);
  }

  async stream(path: string, signal?: AbortSignal): Promise<Readable | undefined> {
    const { status, body } = await this.http.stream(this.urlOf(path), { ...DOWNLOAD, signal });
    if (status === 200) return body;
    body.destroy();
    if (ABSENT_STATUSES.has(status)) return undefined;
    throw statusError(path, status);
  }

  async copyIfChanged(path: string, known: string | null, signal?: AbortSignal): Promise<LocalCopy | undefined> {
    const conditions = JSON.parse(known ?? '{}') as Record<string, string>;
    const { status, headers, body } = await this.http.stream(this.urlOf(path), {
      ...DOWNLOAD,
      headers: conditions,
      signal,
    });
    try {
      if (status === 304 && known !== null) return undefined;
      if (status !== 200) throw statusError(path, status);
      return { handle: await spool(body), stamp: stampOf(headers) };
    } finally {
      body.destroy();
    }
  }

  private urlOf(path: string): URL {
    const url = new URL(this.base);
    if (this.isFile) return url;
    url.pathname = `${url.pathname.replace(/\/$/, '')}/${path.split('/').map(encodeURIComponent).join('/')}`;
    return url;
  }
}

/** The headers of the next conditional request. */
function stampOf({
  etag,
  date,
  'last-modified': modified,
}: Readonly<Record<string, string | undefined>>): string | null {
  if (etag) return JSON.stringify({ 'if-none-match': etag });
  // RFC 9110, 8.8.2.2: a file can change again within the second in which it was sent.
  const isSettled = modified !== undefined && Date.parse(date ?? '') > Date.parse(modified);
  return isSettled ? JSON.stringify({ 'if-modified-since': modified }) : null;
}

async function spool(body: Readable): Promise<FileHandle> {
  const path = join(tmpdir(), `lockwarden-${randomUUID()}`);
  const handle = await open(path, 'wx+', 0o600);
  try {
    // The open file outlives its name, so even a killed process leaves nothing behind.
    await unlink(path);
    for await (const chunk of body) await handle.appendFile(chunk as Buffer);
    return handle;
  } catch (error) {
    await handle.close();
    throw error;
  }
}

function statusError(path: string, status: number): UpstreamError {
  return new UpstreamError('status', `The feed answered ${status} for ${path}.`, status);
}

function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}

function digestOf(text: string): string {
  return createHash('sha256').update(text).digest('base64url');
}
