// https://google.github.io/osv.dev/data/
import type { FileHandle } from 'node:fs/promises';
import { DEFINITIONS } from '../../core/ecosystems/index.js';
import { isAdvisoryId } from '../../core/advisories/osv-record.js';
import { Failure, messageOf } from '../../core/model/errors.js';
import type { FeedSource, LocalCopy } from './feed-source.js';
import { type ExportedRecord, MAX_RECORD_BYTES, type ReadOptions, readRecord, readZip } from './osv-zip.js';

/** Where OSV moves a record that no longer names any package, as withdrawn ones often do not. */
export const NO_ECOSYSTEM = '[EMPTY]';

const MAX_ROW_LENGTH = 1024;
/** The list is newest first, so reading stops once this many rows have been too old. */
const MAX_OLD_ROWS = 1000;

/** One ecosystem's part of an OSV export. */
export class OsvExport {
  readonly folder: string;
  readonly zipPath: string;

  constructor(
    readonly source: FeedSource,
    private readonly options: ReadOptions,
    private readonly signal?: AbortSignal,
  ) {
    this.folder = DEFINITIONS[options.ecosystem].osvName;
    this.zipPath = `${this.folder}/all.zip`;
  }

  zipIfChanged(stamp: string | null): Promise<LocalCopy | undefined> {
    return this.source.copyIfChanged(this.zipPath, stamp, this.signal);
  }

  async *recordsIn(
    zip: FileHandle,
    onProgress?: (done: number, total: number) => void,
  ): AsyncGenerator<ExportedRecord[]> {
    try {
      for await (const records of readZip(zip.fd, this.options, onProgress)) {
        this.signal?.throwIfAborted();
        yield records;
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
      if (size > MAX_RECORD_BYTES) return readRecord(id, undefined, this.options);
      chunks.push(chunk);
    }
    return readRecord(id, Buffer.concat(chunks), this.options);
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
