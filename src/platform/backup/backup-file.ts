// A backup is gzipped JSON lines: a header; for each table its heading, then its rows; last, the SHA-256 of all before.
import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { open, rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { Failure, messageOf } from '../../core/model/errors.js';
import { MEGABYTE } from '../../core/model/units.js';
import { syncFolder } from '../disk/sync-to-disk.js';

const FORMAT = 1;
const OPENING = '{"lockwardenBackup":';
const NEWLINE = 10;
/** Just under the longest string that Node can hold. */
const MAX_LINE_BYTES = 500 * MEGABYTE;

export interface Header {
  readonly release: string;
  readonly createdAt: string;
  /** The migrations that had been applied to the database. */
  readonly migrations: readonly string[];
  /** The next value of each sequence. */
  readonly sequences: Readonly<Record<string, string>>;
  /** `generated` is the key itself, unless it came from SECRET_KEY. */
  readonly secret?: { readonly fingerprint: string; readonly generated?: string };
}

export interface Heading {
  readonly table: string;
  readonly columns: readonly string[];
}

/** Values in PostgreSQL's text form. */
export type Row = (string | null)[];
export type Entry = Header | Heading | Row;

export interface Summary {
  readonly header: Header;
  readonly rows: number;
}

/** Writes a backup, which gets its final name only once it is complete and synced. The first batch is the header. */
export async function writeBackup(
  path: string,
  batches: AsyncIterable<readonly Entry[]> | Iterable<readonly Entry[]>,
  signal?: AbortSignal,
): Promise<void> {
  const refuseToOverwrite = (): void => {
    if (existsSync(path)) throw new Failure('conflict', `${path} already exists. Choose another name.`);
  };
  const cannotWrite = (error: unknown): never => {
    throw new Failure('unavailable', `${path} cannot be written: ${messageOf(error)}.`);
  };
  refuseToOverwrite();
  const partial = `${path}.${randomUUID().slice(0, 8)}.partial`;
  const file = await open(partial, 'wx', 0o600).catch(cannotWrite);
  const store = async (chunks: AsyncIterable<Buffer>): Promise<void> => {
    for await (const chunk of chunks) await writeFile(file, chunk).catch(cannotWrite);
    await file.sync().catch(cannotWrite);
  };
  try {
    const gzip = createGzip({ level: 3, chunkSize: 2 ** 18 });
    await pipeline(encode(batches), gzip, store, { signal }).finally(() => file.close());
    refuseToOverwrite();
    await rename(partial, path)
      .then(() => syncFolder(dirname(path)))
      .catch(cannotWrite);
  } finally {
    await rm(partial, { force: true });
  }
}

async function* encode(batches: AsyncIterable<readonly Entry[]> | Iterable<readonly Entry[]>): AsyncGenerator<Buffer> {
  const hash = createHash('sha256');
  for await (const batch of batches) {
    const marked = batch.map((entry) => ('migrations' in entry ? { lockwardenBackup: FORMAT, ...entry } : entry));
    const bytes = Buffer.from(marked.map((entry) => `${JSON.stringify(entry)}\n`).join(''));
    hash.update(bytes);
    yield bytes;
  }
  yield Buffer.from(`${JSON.stringify({ sha256: hash.digest('hex') })}\n`);
}

/** The checksum comes last, so the entries can be trusted only once the generator has ended without an error. */
export async function* readBackup(path: string): AsyncGenerator<Entry> {
  const hash = createHash('sha256');
  let whole = false;
  try {
    for await (const line of linesOf(path)) {
      if (whole) throw new Error('there is more after its end');
      const entry = parse(line);
      if ('sha256' in entry) {
        if (entry.sha256 !== hash.digest('hex')) throw new Error('its checksum is wrong');
        whole = true;
        continue;
      }
      if ('lockwardenBackup' in entry && entry.lockwardenBackup !== FORMAT) throw fromNewerRelease(path);
      hash.update(line);
      yield entry;
    }
    if (!whole) throw new Error('its end is missing');
  } catch (error) {
    if (error instanceof Failure) throw error;
    const state = (error as NodeJS.ErrnoException).syscall ? 'cannot be read' : 'is damaged or is no backup';
    throw new Failure('invalid', `${path} ${state}: ${messageOf(error)}.`);
  }
}

/** Reads the whole file, and throws if it is damaged. */
export async function checkBackup(path: string): Promise<Summary> {
  let header: Header | undefined;
  let rows = 0;
  for await (const entry of readBackup(path)) {
    if (Array.isArray(entry)) rows++;
    else if ('migrations' in entry) header = entry;
  }
  if (!header) throw new Failure('invalid', `${path} is damaged: it has no header.`);
  return { header, rows };
}

export function fromNewerRelease(path: string): Failure {
  return new Failure('conflict', `${path} was made by a newer version of Lockwarden. Restore it with that version.`);
}

function parse(line: Buffer): Entry | { sha256: string } {
  try {
    const value: unknown = JSON.parse(line.toString());
    if (typeof value === 'object' && value !== null) return value as Entry;
  } catch {
    // The parser's message would quote the line, which may hold a secret.
  }
  throw new Error('a line is unreadable');
}

/** Yields lines with their line ends. Readline is not used because it also splits at U+2028, which JSON allows. */
async function* linesOf(path: string): AsyncGenerator<Buffer> {
  const gunzip = createGunzip({ chunkSize: 2 ** 18 });
  // The pipeline's errors are also thrown by the loop below.
  pipeline(createReadStream(path), gunzip).catch(() => undefined);
  let parts: Buffer[] = [];
  let [size, first] = [0, true];
  for await (const chunk of gunzip as AsyncIterable<Buffer>) {
    if (first && !OPENING.startsWith(chunk.toString('latin1', 0, OPENING.length))) throw new Error('it has no header');
    first = false;
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start) + 1) > 0; start = end) {
      yield Buffer.concat([...parts, chunk.subarray(start, end)]);
      [parts, size] = [[], 0];
    }
    parts.push(chunk.subarray(start));
    size += chunk.length - start;
    if (size > MAX_LINE_BYTES) throw new Error('a line is too long');
  }
  if (size > 0) throw new Error('its last line is cut short');
}
