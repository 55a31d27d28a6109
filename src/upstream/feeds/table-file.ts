import { closeSync, fstatSync, openSync, readSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';

/** Change it with the layout, or with what any table holds: files of another format are rebuilt. */
const MAGIC = 'LWCACHE1';
/** The magic, then the header's length, the number of rows, and the checksum of header and directory. */
const PREFIX_BYTES = MAGIC.length + 12;
/** A row's key hash, where it ends, and its checksum. */
const SLOT_BYTES = 12;
const BYTES_WORTH_A_READ = 4096;
const WRITE_BYTES = 1 << 20;

export const PARTIAL_SUFFIX = '.partial';

export type Row = readonly [key: string, value: Buffer | string];

export class DamagedTable extends Error {
  constructor(readonly path: string) {
    super(`${path} is damaged.`);
  }
}

/**
 * A file that never changes: a JSON header, a directory sorted by key hash, and rows that are read only when asked for.
 * Every byte is under a checksum, so damage cannot pass for a missing row. Keys hold no line break.
 */
export class TableFile<Header> {
  private readonly count: number;
  private allRows?: Buffer;

  private constructor(
    private readonly path: string,
    private readonly descriptor: number,
    readonly header: Header,
    private readonly directory: DataView,
    private readonly rowsAt: number,
  ) {
    this.count = directory.byteLength / SLOT_BYTES;
  }

  /** Undefined when there is no such file, or it has another format, or its start is damaged. */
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
      const headerBytes = prefix.readUint32BE(MAGIC.length);
      const directoryBytes = prefix.readUint32BE(MAGIC.length + 4) * SLOT_BYTES;
      const rowsAt = PREFIX_BYTES + headerBytes + directoryBytes;
      const start = rowsAt <= fstatSync(descriptor).size && readAt(descriptor, PREFIX_BYTES, rowsAt - PREFIX_BYTES);
      if (start && crc32(start, headerBytes) === prefix.readUint32BE(MAGIC.length + 8)) {
        const header = JSON.parse(start.toString('utf8', 0, headerBytes)) as Header;
        const directory = new DataView(start.buffer, start.byteOffset + headerBytes, directoryBytes);
        return new TableFile(path, descriptor, header, directory, rowsAt);
      }
    }
    closeSync(descriptor);
    return undefined;
  }

  /** Throws a `DamagedTable`. */
  get(key: string): Buffer | undefined {
    const hash = hashOf(key);
    let slot = 0;
    for (let high = this.count; slot < high;) {
      const middle = (slot + high) >>> 1;
      if (this.hashAt(middle) < hash) slot = middle + 1;
      else high = middle;
    }
    for (; slot < this.count && this.hashAt(slot) === hash; slot++) {
      const [found, value] = this.rowAt(slot);
      if (found === key) return value;
    }
    return undefined;
  }

  /** Throws a `DamagedTable`. */
  rows(): [key: string, value: Buffer][] {
    this.expect(Infinity);
    return Array.from({ length: this.count }, (_, slot) => this.rowAt(slot));
  }

  /** Reads all rows at once, if that is quicker than reading so many singly. */
  expect(rows: number): void {
    const bytes = this.endOf(this.count - 1);
    if (bytes <= rows * BYTES_WORTH_A_READ) this.allRows ??= readAt(this.descriptor, this.rowsAt, bytes);
  }

  close(): void {
    closeSync(this.descriptor);
  }

  private hashAt(slot: number): number {
    return this.directory.getUint32(slot * SLOT_BYTES);
  }

  private endOf(slot: number): number {
    return slot < 0 ? 0 : this.directory.getUint32(slot * SLOT_BYTES + 4);
  }

  private rowAt(slot: number): [key: string, value: Buffer] {
    const from = this.endOf(slot - 1);
    const to = this.endOf(slot);
    const row = this.allRows?.subarray(from, to) ?? readAt(this.descriptor, this.rowsAt + from, to - from);
    if (crc32(row) !== this.directory.getUint32(slot * SLOT_BYTES + 8)) throw new DamagedTable(this.path);
    const keyEnd = row.indexOf(0x0a);
    return [row.toString('utf8', 0, keyEnd), row.subarray(keyEnd + 1)];
  }
}

/** Replaces the file in one step. Whoever has the former one open goes on reading that. */
export function writeTable(path: string, header: unknown, rows: Iterable<Row>): void {
  const sorted = Array.from(rows, ([key, value]) => ({
    hash: hashOf(key),
    bytes:
      typeof value === 'string' ? Buffer.from(`${key}\n${value}`) : Buffer.concat([Buffer.from(`${key}\n`), value]),
  })).sort((a, b) => a.hash - b.hash);

  const directory = Buffer.alloc(sorted.length * SLOT_BYTES);
  let end = 0;
  sorted.forEach(({ hash, bytes }, slot) => {
    directory.writeUint32BE(hash, slot * SLOT_BYTES);
    directory.writeUint32BE((end += bytes.length), slot * SLOT_BYTES + 4);
    directory.writeUint32BE(crc32(bytes), slot * SLOT_BYTES + 8);
  });
  const headerBytes = Buffer.from(JSON.stringify(header));
  const start = Buffer.concat([headerBytes, directory]);
  const prefix = Buffer.alloc(PREFIX_BYTES, MAGIC);
  prefix.writeUint32BE(headerBytes.length, MAGIC.length);
  prefix.writeUint32BE(sorted.length, MAGIC.length + 4);
  prefix.writeUint32BE(crc32(start, headerBytes.length), MAGIC.length + 8);

  // Containers that share a cache can share a process id too.
  const partial = `${path}.${process.pid}-${Math.random().toString(36).slice(2)}${PARTIAL_SUFFIX}`;
  try {
    writeParts(partial, [prefix, start, ...sorted.map(({ bytes }) => bytes)]);
    renameSync(partial, path);
  } finally {
    rmSync(partial, { force: true });
  }
}

function writeParts(path: string, parts: readonly Buffer[]): void {
  const descriptor = openSync(path, 'wx');
  try {
    for (let next = 0; next < parts.length;) {
      const first = next;
      for (let size = 0; size < WRITE_BYTES && next < parts.length;) size += parts[next++]?.length ?? 0;
      writeFileSync(descriptor, Buffer.concat(parts.slice(first, next)));
    }
  } finally {
    closeSync(descriptor);
  }
}

/** Shorter than asked where the file ends. */
function readAt(descriptor: number, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  const filled = readSync(descriptor, buffer, 0, length, position);
  return filled === length ? buffer : buffer.subarray(0, filled);
}

/** FNV-1a. */
function hashOf(key: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < key.length; at++) hash = Math.imul(hash ^ key.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}
