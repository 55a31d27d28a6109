// PKWARE's APPNOTE, section 4.3. Zip libraries read the entries one after another, so threads cannot share the work.
import { fstatSync, readSync } from 'node:fs';
import { crc32, inflateRawSync } from 'node:zlib';

const SIGNATURES = { entry: 0x02014b50, local: 0x04034b50, end: 0x06054b50, end64: 0x06064b50, locator: 0x07064b50 };
const ENTRY_BYTES = 46;
const LOCAL_HEADER_BYTES = 30;
const END_BYTES = 22;
const LOCATOR_BYTES = 20;
const END_64_BYTES = 56;
const MAX_COMMENT_BYTES = 0xffff;
/** A field with this value has its true value in the entry's ZIP64 field. */
const SEE_ZIP64 = 0xffffffff;
const [STORED, DEFLATED] = [0, 8];
const READ_AHEAD_BYTES = 32 * 1024;

/** An open zip, as it is sent to a thread. */
export interface SharedZip {
  readonly descriptor: number;
  readonly directory: SharedArrayBuffer;
  readonly count: number;
}

/** Reads entries in any order. An entry is named by its place in the directory. Every method throws on damage. */
export class ZipFile {
  private readonly directory: Buffer;
  private lastRead: { readonly from: number; readonly bytes: Buffer } = { from: 0, bytes: Buffer.alloc(0) };

  constructor(readonly shared: SharedZip) {
    this.directory = Buffer.from(shared.directory);
  }

  /** The caller keeps the file open, and closes it. */
  static open(descriptor: number): ZipFile {
    const { start, length, count } = findDirectory(descriptor);
    const directory = new SharedArrayBuffer(length);
    if (readSync(descriptor, Buffer.from(directory), 0, length, start) < length) throw new Error('the file ends early');
    return new ZipFile({ descriptor, directory, count });
  }

  *entries(): Generator<number> {
    const { directory } = this;
    let count = 0;
    for (let entry = 0; entry < directory.length;) {
      if (entry + ENTRY_BYTES > directory.length || directory.readUint32LE(entry) !== SIGNATURES.entry) {
        throw new Error('its directory is not valid');
      }
      const next = this.extraFieldsOf(entry) + directory.readUint16LE(entry + 30) + directory.readUint16LE(entry + 32);
      if (next > directory.length) throw new Error('its directory is not valid');
      yield entry;
      entry = next;
      count++;
    }
    // Some writers let a count that is too large for its field wrap around.
    if ((count - this.shared.count) % 0x10000 !== 0) throw new Error('its directory has the wrong number of entries');
  }

  /** Some Windows programs write backslashes. */
  nameOf(entry: number): string {
    return this.directory.toString('utf8', entry + ENTRY_BYTES, this.extraFieldsOf(entry)).replaceAll('\\', '/');
  }

  /** Returns undefined when the entry is larger than allowed. */
  contentOf(entry: number, maxBytes: number): Buffer | undefined {
    const [size = 0, compressedSize = 0, headerAt = 0] = this.sizesAndPlaceOf(entry);
    if (Math.max(size, compressedSize) > maxBytes) return undefined;
    const method = this.directory.readUint16LE(entry + 10);
    if (this.directory.readUint16LE(entry + 8) & 1) throw new Error('an entry is encrypted');
    if (method !== STORED && method !== DEFLATED) throw new Error('an entry is compressed, but not with Deflate');
    const header = this.read(headerAt, LOCAL_HEADER_BYTES);
    if (header.readUint32LE(0) !== SIGNATURES.local) throw new Error('an entry is not where the directory says');
    const dataAt = headerAt + LOCAL_HEADER_BYTES + header.readUint16LE(26) + header.readUint16LE(28);
    const data = this.read(dataAt, compressedSize);
    const content =
      method === STORED ? data : inflateRawSync(data, { maxOutputLength: size + 1, chunkSize: Math.max(size + 1, 64) });
    if (crc32(content) !== this.directory.readUint32LE(entry + 16)) throw new Error('an entry has the wrong checksum');
    return content;
  }

  private extraFieldsOf(entry: number): number {
    return entry + ENTRY_BYTES + this.directory.readUint16LE(entry + 28);
  }

  private sizesAndPlaceOf(entry: number): number[] {
    const { directory } = this;
    const values = [24, 20, 42].map((field) => directory.readUint32LE(entry + field));
    if (!values.includes(SEE_ZIP64)) return values;
    const start = this.extraFieldsOf(entry);
    for (let at = start; at < start + directory.readUint16LE(entry + 30); at += 4 + directory.readUint16LE(at + 2)) {
      if (directory.readUint16LE(at) !== 1) continue;
      let taken = 0;
      return values.map((each) =>
        each === SEE_ZIP64 ? Number(directory.readBigUint64LE(at + 4 + 8 * taken++)) : each,
      );
    }
    throw new Error('an entry lacks its ZIP64 field');
  }

  private read(position: number, length: number): Buffer {
    if (position < this.lastRead.from || position + length > this.lastRead.from + this.lastRead.bytes.length) {
      this.lastRead = { from: position, bytes: readAt(this.shared.descriptor, position, length + READ_AHEAD_BYTES) };
      if (this.lastRead.bytes.length < length) throw new Error('the file ends early');
    }
    const start = position - this.lastRead.from;
    return this.lastRead.bytes.subarray(start, start + length);
  }
}

function findDirectory(descriptor: number): { start: number; length: number; count: number } {
  const { size } = fstatSync(descriptor);
  const tailBytes = Math.min(size, LOCATOR_BYTES + END_BYTES + MAX_COMMENT_BYTES);
  const tail = readAt(descriptor, size - tailBytes, tailBytes);
  // bsdtar fills the last block with zeros when it writes to a pipe.
  const paddingAt = tail.findLastIndex((byte) => byte !== 0) + 1;
  const isEnd = (at: number): boolean => {
    const endsAt = at + END_BYTES + tail.readUint16LE(at + 20);
    return tail.readUint32LE(at) === SIGNATURES.end && endsAt >= paddingAt && endsAt <= tail.length;
  };
  let end = tail.length - END_BYTES;
  while (end >= 0 && !isEnd(end)) end--;
  if (end < 0) throw new Error('it has no end record');

  let [count, length, start] = [tail.readUint16LE(end + 10), tail.readUint32LE(end + 12), tail.readUint32LE(end + 16)];
  let followedAt = size - tailBytes + end;
  if (end >= LOCATOR_BYTES && tail.readUint32LE(end - LOCATOR_BYTES) === SIGNATURES.locator) {
    followedAt = Number(tail.readBigUint64LE(end - LOCATOR_BYTES + 8));
    const end64 = readAt(descriptor, followedAt, END_64_BYTES);
    if (end64.readUint32LE(0) !== SIGNATURES.end64) throw new Error('it has no ZIP64 end record');
    [count = 0, length = 0, start = 0] = [32, 40, 48].map((field) => Number(end64.readBigUint64LE(field)));
  }
  // A wrong length could otherwise drop entries unnoticed.
  if (start + length !== followedAt) throw new Error('its directory is not where its end record says');
  return { start, length, count };
}

/** The result is shorter than asked where the file ends. */
export function readAt(descriptor: number, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  const filled = readSync(descriptor, buffer, 0, length, position);
  return filled === length ? buffer : buffer.subarray(0, filled);
}
