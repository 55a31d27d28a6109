import { closeSync, fstatSync, openSync, renameSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { readAt } from './zip-file.js';

/*
 * A table is a file of keyed rows that never changes once it is written. Its parts are, in order:
 *
 *   prefix    the magic, the length of the rows, the number of rows, and the checksum of the last three parts
 *   rows      each is a key, a line break and a value, in the order in which they were added
 *   slots     each row's key hash and number, sorted
 *   extents   each row's end and checksum
 *   header    JSON
 *
 * Every byte is under a checksum, so damage cannot pass for a missing row. Numbers are 32 bits, big-endian.
 */

/** Change the magic with the layout, or with what any table holds. Files of another format are rebuilt. */
const MAGIC = 'LWCACHE3';
const PREFIX_BYTES = MAGIC.length + 12;
/** The size of a slot, and of an extent. */
const ENTRY_BYTES = 8;
const BYTES_WORTH_A_READ = 4096;
const CHUNK_BYTES = 1 << 18;
/** So many rows take a few milliseconds to read. */
const ROWS_PER_SLICE = 2000;

export const PARTIAL_SUFFIX = '.partial';

/** A key holds no line break. Several rows may have the same key. */
export type Row = readonly [key: string, value: Buffer | string];

export class DamagedTable extends Error {
  override readonly name = 'DamagedTable';

  constructor(readonly path: string) {
    super(`${path} is damaged.`);
  }
}

/** Reads rows as they are asked for, and throws a `DamagedTable` for one that does not match its checksum. */
export class TableFile<Header = unknown> {
  private readonly count: number;
  /** The part of the rows that was last read in bulk. */
  private chunk: { readonly from: number; readonly bytes: Buffer } = { from: 0, bytes: Buffer.alloc(0) };

  private constructor(
    readonly path: string,
    private descriptor: number | undefined,
    readonly header: Header,
    private readonly directory: DataView,
  ) {
    this.count = directory.byteLength / (2 * ENTRY_BYTES);
  }

  /** Returns undefined when there is no such file, it has another format, or its directory is damaged. */
  static open<Header>(path: string): TableFile<Header> | undefined {
    let descriptor: number;
    try {
      descriptor = openSync(path, 'r');
    } catch (error) {
      if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
      throw error;
    }
    const prefix = readAt(descriptor, 0, PREFIX_BYTES);
    if (prefix.length === PREFIX_BYTES && prefix.toString('latin1', 0, MAGIC.length) === MAGIC) {
      const rowsEnd = PREFIX_BYTES + prefix.readUint32BE(MAGIC.length);
      const count = prefix.readUint32BE(MAGIC.length + 4);
      const directoryBytes = count * 2 * ENTRY_BYTES;
      const tailBytes = fstatSync(descriptor).size - rowsEnd;
      const tail = tailBytes > directoryBytes && readAt(descriptor, rowsEnd, tailBytes);
      if (tail && crc32(tail, count) === prefix.readUint32BE(MAGIC.length + 8)) {
        const header = JSON.parse(tail.toString('utf8', directoryBytes)) as Header;
        return new TableFile(path, descriptor, header, new DataView(tail.buffer, tail.byteOffset, directoryBytes));
      }
    }
    closeSync(descriptor);
    return undefined;
  }

  /** Returns the values of all rows that have the key. */
  get(key: string): Buffer[] {
    const hash = hashOf(key);
    let slot = 0;
    for (let high = this.count; slot < high;) {
      const middle = (slot + high) >>> 1;
      if (this.hashAt(middle) < hash) slot = middle + 1;
      else high = middle;
    }
    const values: Buffer[] = [];
    for (; slot < this.count && this.hashAt(slot) === hash; slot++) {
      const [found, value] = this.rowAt(this.directory.getUint32(slot * ENTRY_BYTES + 4));
      if (found === key) values.push(value);
    }
    return values;
  }

  /** Yields every row, holding only a small part of the file in memory at a time. */
  *rows(): Generator<[key: string, value: Buffer]> {
    for (let row = 0; row < this.count; row++) yield this.rowAt(row, CHUNK_BYTES);
  }

  /** Reads all rows at once, if that is quicker than so many single look-ups. */
  prefetch(lookups: number): void {
    const bytes = this.endOf(this.count - 1);
    if (bytes <= lookups * BYTES_WORTH_A_READ) this.chunk = { from: 0, bytes: this.read(0, bytes) };
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private hashAt(slot: number): number {
    return this.directory.getUint32(slot * ENTRY_BYTES);
  }

  private endOf(row: number): number {
    return row < 0 ? 0 : this.directory.getUint32((this.count + row) * ENTRY_BYTES);
  }

  private rowAt(row: number, readAhead = 0): [key: string, value: Buffer] {
    const from = this.endOf(row - 1);
    const to = this.endOf(row);
    if (from < this.chunk.from || to > this.chunk.from + this.chunk.bytes.length) {
      this.chunk = { from, bytes: this.read(from, to - from + readAhead) };
    }
    const bytes = this.chunk.bytes.subarray(from - this.chunk.from, to - this.chunk.from);
    if (crc32(bytes) !== this.directory.getUint32((this.count + row) * ENTRY_BYTES + 4)) {
      throw new DamagedTable(this.path);
    }
    const keyEnd = bytes.indexOf(0x0a);
    return [bytes.toString('utf8', 0, keyEnd), bytes.subarray(keyEnd + 1)];
  }

  private read(from: number, length: number): Buffer {
    if (this.descriptor === undefined) throw new DamagedTable(this.path);
    return readAt(this.descriptor, PREFIX_BYTES + from, length);
  }
}

/** Writes rows to disk as they come, so only the directory is held in memory. Always call `close`. */
export class TableWriter {
  private readonly partial: string;
  private readonly descriptor: number;
  /** Three numbers for each row: its key's hash, its end and its checksum. */
  private readonly entries: number[] = [];
  /** Rows are gathered here between writes. The file starts with space for the prefix, which is written last. */
  private buffer = Buffer.alloc(CHUNK_BYTES);
  private buffered = PREFIX_BYTES;
  private end = 0;

  constructor(
    readonly path: string,
    mode?: number,
  ) {
    // Containers that share a cache can share a process id too.
    this.partial = `${path}.${process.pid}-${Math.random().toString(36).slice(2)}${PARTIAL_SUFFIX}`;
    this.descriptor = openSync(this.partial, 'wx', mode);
  }

  add(key: string, value: Row[1]): void {
    // A character of a string takes at most three bytes.
    const most = 3 * (key.length + 1) + (typeof value === 'string' ? 3 : 1) * value.length;
    if (this.buffered + most > this.buffer.length) this.flush();
    if (most > this.buffer.length) this.buffer = Buffer.alloc(most);
    const { buffer, buffered: start } = this;
    this.buffered += buffer.write(`${key}\n`, start);
    this.buffered += typeof value === 'string' ? buffer.write(value, this.buffered) : value.copy(buffer, this.buffered);
    this.end += this.buffered - start;
    this.entries.push(hashOf(key), this.end, crc32(buffer.subarray(start, this.buffered)));
  }

  /** Replaces the file in one step. Whoever has the former one open goes on reading that. */
  finish(header: unknown = null): void {
    const count = this.entries.length / 3;
    const headerBytes = Buffer.from(JSON.stringify(header));
    const tail = Buffer.alloc(count * 2 * ENTRY_BYTES + headerBytes.length);
    const view = new DataView(tail.buffer, tail.byteOffset);
    const slots = new BigUint64Array(count);
    for (let row = 0; row < count; row++) {
      slots[row] = (BigInt(this.entries[row * 3] ?? 0) << 32n) | BigInt(row);
      view.setUint32((count + row) * ENTRY_BYTES, this.entries[row * 3 + 1] ?? 0);
      view.setUint32((count + row) * ENTRY_BYTES + 4, this.entries[row * 3 + 2] ?? 0);
    }
    slots.sort().forEach((value, slot) => view.setBigUint64(slot * ENTRY_BYTES, value));
    headerBytes.copy(tail, count * 2 * ENTRY_BYTES);

    const prefix = Buffer.alloc(PREFIX_BYTES, MAGIC);
    prefix.writeUint32BE(this.end, MAGIC.length);
    prefix.writeUint32BE(count, MAGIC.length + 4);
    prefix.writeUint32BE(crc32(tail, count), MAGIC.length + 8);
    this.flush();
    writeFileSync(this.descriptor, tail);
    writeSync(this.descriptor, prefix, 0, PREFIX_BYTES, 0);
    renameSync(this.partial, this.path);
  }

  /** Deletes what was written, unless it was finished. */
  close(): void {
    closeSync(this.descriptor);
    rmSync(this.partial, { force: true });
  }

  private flush(): void {
    writeFileSync(this.descriptor, this.buffer.subarray(0, this.buffered));
    this.buffered = 0;
  }
}

export function writeTable(path: string, header: unknown, rows: Iterable<Row>): void {
  const writer = new TableWriter(path);
  try {
    for (const [key, value] of rows) writer.add(key, value);
    writer.finish(header);
  } finally {
    writer.close();
  }
}

/** Reads a whole table without holding the event loop. Throws a `DamagedTable` unless every byte of it is intact. */
export async function verifyTable(path: string, signal: AbortSignal): Promise<void> {
  const table = TableFile.open(path);
  if (!table) throw new DamagedTable(path);
  try {
    const rows = table.rows();
    for (let count = 1; !rows.next().done; count++) {
      if (count % ROWS_PER_SLICE === 0) await setImmediate(undefined, { signal });
    }
  } finally {
    table.close();
  }
}

/** FNV-1a. */
function hashOf(key: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < key.length; at++) hash = Math.imul(hash ^ key.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}
