// isomorphic-git takes about a millisecond to read an object, which is too slow for every source file of a repository.
// The layouts of a pack, its index and a delta are in gitformat-pack(5).
import { inflateSync } from 'node:zlib';
import { ID_BYTES, OFFSET_DELTA, readNumber, REF_DELTA } from './checked-pack.js';

const BLOB = 3;
/** Git's own default. */
const MAX_DEPTH = 50;
const FIRST_ID = 8 + 256 * 4;

/**
 * Takes a pack that has been checked and indexed, and returns a reader of its blobs. The reader gives undefined for any
 * other object, and for a blob at the end of an unusually long chain of deltas.
 */
export function blobReader(pack: Buffer, index: Buffer): (id: string) => Buffer | undefined {
  const count = index.readUInt32BE(FIRST_ID - 4);
  const offsets = new Map<string, number>();
  for (let each = 0; each < count; each++) {
    const at = FIRST_ID + each * ID_BYTES;
    // The ids are followed by their checksums, and then by their offsets.
    const offset = index.readUInt32BE(FIRST_ID + count * (ID_BYTES + 4) + each * 4);
    offsets.set(index.toString('hex', at, at + ID_BYTES), offset);
  }

  const readAt = (at: number | undefined, depth: number): Buffer | undefined => {
    if (at === undefined || depth > MAX_DEPTH) return undefined;
    const type = (pack.readUInt8(at) >> 4) & 7;
    const { end } = readNumber(pack, at, 4);
    if (type === BLOB) return inflateSync(pack.subarray(end));
    if (type !== OFFSET_DELTA && type !== REF_DELTA) return undefined;
    const start = type === REF_DELTA ? end + ID_BYTES : readNumber(pack, end).end;
    const baseAt =
      type === REF_DELTA ? offsets.get(pack.toString('hex', end, start)) : at - distanceIn(pack.subarray(end, start));
    const base = readAt(baseAt, depth + 1);
    return base && applyDelta(base, inflateSync(pack.subarray(start)));
  };
  return (id) => readAt(offsets.get(id), 0);
}

/** Unlike a pack's other numbers, this one has its highest bits first. */
function distanceIn(bytes: Buffer): number {
  return bytes.reduce((distance, byte) => (distance + 1) * 128 + (byte % 128), -1);
}

function applyDelta(base: Buffer, delta: Buffer): Buffer {
  const { value: size, end } = readNumber(delta, readNumber(delta, 0).end);
  const result = Buffer.alloc(size);
  let at = end;
  /** Each bit of `present` says whether one byte of the number is written. */
  const readBytes = (present: number): number => {
    let value = 0;
    for (let byte = 0; byte < 4; byte++) if (present & (1 << byte)) value += delta.readUInt8(at++) * 256 ** byte;
    return value;
  };
  for (let written = 0; at < delta.length;) {
    const command = delta.readUInt8(at++);
    if (command < 128) {
      written += delta.copy(result, written, at, at + command);
      at += command;
    } else {
      const from = readBytes(command & 15);
      written += base.copy(result, written, from, from + (readBytes((command >> 4) & 7) || 0x10000));
    }
  }
  return result;
}
