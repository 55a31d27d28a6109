// isomorphic-git inflates whatever a pack holds, so the pack is measured first. The layout is in gitformat-pack(5).
import { inflateSync } from 'node:zlib';
import { damaged, megabytes, tooLarge } from './git-failure.js';
import type { GitLimits } from './git-limits.js';
import { payloadsOf } from './packet-lines.js';

const PACK_BAND = 1;
export const OFFSET_DELTA = 6;
export const REF_DELTA = 7;
export const ID_BYTES = 20;

/** What zlib returns under `info`, which Node's types leave out. */
interface Inflated {
  readonly buffer: Buffer;
  readonly engine: { readonly bytesWritten: number };
}

/** Extracts the pack from a server's answer, and throws unless it unpacks within the limits. */
export function checkedPack(answer: Buffer, limits: GitLimits): Buffer {
  const parts: Buffer[] = [];
  for (const payload of payloadsOf(answer)) if (payload[0] === PACK_BAND) parts.push(payload.subarray(1));
  const pack = Buffer.concat(parts);
  if (pack.toString('latin1', 0, 4) !== 'PACK') throw damaged();
  const count = pack.readUInt32BE(8);
  if (count > limits.entries) throw tooLarge(`it has more than ${limits.entries} files and folders`);

  let total = 0;
  const spend = (bytes: number): void => {
    total += bytes;
    if (bytes > limits.objectBytes) throw tooLarge(`one of its files exceeds ${megabytes(limits.objectBytes)}`);
    if (total > limits.inflatedBytes) throw tooLarge(`it unpacks to more than ${megabytes(limits.inflatedBytes)}`);
  };
  let at = 12;
  for (let index = 0; index < count; index++) {
    const type = (pack.readUInt8(at) >> 4) & 7;
    const { value: size, end } = readNumber(pack, at, 4);
    spend(size);
    at = type === OFFSET_DELTA ? readNumber(pack, end).end : end + (type === REF_DELTA ? ID_BYTES : 0);
    const options = { info: true, maxOutputLength: Math.max(size, 1) };
    const { buffer, engine } = inflateSync(pack.subarray(at), options) as unknown as Inflated;
    at += engine.bytesWritten;
    // A delta opens with the size of its base, then that of its result.
    if (type >= OFFSET_DELTA) spend(readNumber(buffer, readNumber(buffer, 0).end).value);
  }
  if (at + ID_BYTES !== pack.length) throw damaged();
  return pack;
}

/** Reads a variable-length number. Each byte holds seven bits, lowest first, and its high bit says that more follow. */
export function readNumber(bytes: Buffer, start: number, firstBits = 7): { value: number; end: number } {
  let scale = 2 ** firstBits;
  let value = bytes.readUInt8(start) % scale;
  let end = start + 1;
  for (; bytes.readUInt8(end - 1) >= 128; end++, scale *= 128) {
    if (scale > Number.MAX_SAFE_INTEGER) throw damaged();
    value += (bytes.readUInt8(end) % 128) * scale;
  }
  return { value, end };
}
