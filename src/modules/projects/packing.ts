import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';

/** Compressed JSON. zlib works off the main thread, and JSON keeps the characters that PostgreSQL's text refuses. */
export function pack(value: object): Promise<Buffer> {
  return promisify(gzip)(JSON.stringify(value), { level: 3 });
}

export async function unpack<Value>(packed: Uint8Array): Promise<Value> {
  return JSON.parse((await promisify(gunzip)(packed)).toString()) as Value;
}

/** The last four bytes of a gzip stream give its unpacked size. */
export function unpackedBytes(packed: Buffer): number {
  return packed.readUInt32LE(packed.length - 4);
}
