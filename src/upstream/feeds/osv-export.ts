// https://google.github.io/osv.dev/data/
import type { FileHandle } from 'node:fs/promises';
import { posix } from 'node:path';
import { DEFINITIONS } from '../../core/ecosystems/index.js';
import { isAdvisoryId, type OsvReading, readOsvRecord } from '../../core/advisories/osv-record.js';
import type { Ecosystem } from '../../core/model/ecosystem.js';
import { Failure, messageOf } from '../../core/model/errors.js';
import { MEGABYTE } from '../../core/model/units.js';
import type { FeedSource, LocalCopy } from './feed-source.js';
import { packagesNamedIn } from './unreadable-records.js';
import { zipEntries } from './zip-entries.js';

/** Where OSV moves a record that no longer names any package, as withdrawn ones often do not. */
export const NO_ECOSYSTEM = '[EMPTY]';

export const MAX_RECORD_BYTES = 8 * MEGABYTE;
const MAX_ROW_LENGTH = 1024;
/** The list is newest first, so reading stops once this many rows have been too old. */
const MAX_OLD_ROWS = 1000;
const UTF8 = new TextDecoder();

export interface UnreadableRecord {
  readonly status: 'unreadable';
  /** As its file is named. */
  readonly id: string;
  readonly reason: string;
  /** Name keys, as far as they can be made out. */
  readonly packages: readonly string[];
}

export type ExportedRecord = OsvReading | UnreadableRecord;

/** macOS adds a `._` twin of each file when it zips a folder. */
export function isRecordFile(name: string): boolean {
  return name.endsWith('.json') && !posix.basename(name).startsWith('.');
}

/** One ecosystem's part of an OSV export. */
export class OsvExport {
  readonly folder: string;
  readonly zipPath: string;

  constructor(
    readonly source: FeedSource,
    private readonly ecosystem: Ecosystem,
    private readonly signal?: AbortSignal,
  ) {
    this.folder = DEFINITIONS[ecosystem].osvName;
    this.zipPath = `${this.folder}/all.zip`;
  }

  zipIfChanged(stamp: string | null): Promise<LocalCopy | undefined> {
    return this.source.copyIfChanged(this.zipPath, stamp, this.signal);
  }

  async *recordsIn(
    zip: FileHandle,
    onProgress?: (done: number, total: number) => void,
  ): AsyncGenerator<ExportedRecord> {
    try {
      for await (const { name, content } of zipEntries(zip, isRecordFile, MAX_RECORD_BYTES, onProgress)) {
        this.signal?.throwIfAborted();
        yield this.read(posix.basename(name, '.json'), content);
      }
    } catch (error) {
      this.signal?.throwIfAborted();
      throw new Failure('bad-upstream', `${this.zipPath} is damaged or incomplete: ${messageOf(error).slice(0, 120)}`);
    }
  }

  /** Undefined when the export does not hold the record as a file. */
  async record(folder: string, id: string): Promise<ExportedRecord | undefined> {
    const body = await this.source.stream(`${folder}/${id}.json`, this.signal);
    if (!body) return undefined;
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of body as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > MAX_RECORD_BYTES) return this.read(id, undefined);
      chunks.push(chunk);
    }
    return this.read(id, Buffer.concat(chunks));
  }

  /** The time of each record modified since then; undefined when `modified_id.csv` is absent or is not such a list. */
  async modifiedSince(folder: string, since: number): Promise<Map<string, number> | undefined> {
    const body = await this.source.stream(`${folder}/modified_id.csv`, this.signal);
    if (!body) return undefined;
    const times = new Map<string, number>();
    let oldRows = 0;
    for await (const row of rowsOf(body.setEncoding('utf8'))) {
      const [written = '', id = ''] = row.split(',');
      const time = Date.parse(written);
      if (Number.isNaN(time) || !isAdvisoryId(id)) return undefined;
      if (time >= since) times.set(id, Math.max(time, times.get(id) ?? 0));
      else if (++oldRows >= MAX_OLD_ROWS) break;
    }
    return times.size + oldRows > 0 ? times : undefined;
  }

  private read(id: string, content: Buffer | undefined): ExportedRecord {
    if (!content)
      return { status: 'unreadable', id, reason: `The record is over ${MAX_RECORD_BYTES} bytes.`, packages: [] };
    const text = UTF8.decode(content);
    try {
      return readOsvRecord(JSON.parse(text), DEFINITIONS[this.ecosystem]);
    } catch (error) {
      return { status: 'unreadable', id, reason: messageOf(error), packages: packagesNamedIn(text, this.ecosystem) };
    }
  }
}

async function* rowsOf(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let rest = '';
  for await (const chunk of chunks) {
    const lines = (rest + chunk).split('\n');
    rest = lines.pop() ?? '';
    yield* lines.map((line) => line.trim()).filter(Boolean);
    if (rest.length > MAX_ROW_LENGTH) break;
  }
  if (rest.trim()) yield rest.trim();
}
