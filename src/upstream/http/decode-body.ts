import { pipeline, type Readable, type Transform } from 'node:stream';
import { createBrotliDecompress, createGunzip, createInflate } from 'node:zlib';
import { UpstreamError } from './upstream-error.js';

/** Each chunk takes a trip to the thread pool, so the default of 16 kB is slow for a large body. */
const CHUNKS = { chunkSize: 64 * 1024 };
/** Only gzip is asked for, but static hosts send what they have stored. */
const DECODERS = new Map<string, (options: typeof CHUNKS) => Transform>([
  ['gzip', createGunzip],
  ['x-gzip', createGunzip],
  ['deflate', createInflate],
  ['br', createBrotliDecompress],
]);

/** The decoded chunks of a body. The cap counts decoded bytes, so a small download cannot expand past it. */
export async function* decodeBody(
  raw: Readable,
  contentEncoding: string | undefined,
  maxBytes: number,
  origin: string,
): AsyncGenerator<Buffer> {
  const decoder = DECODERS.get(contentEncoding?.trim().toLowerCase() ?? '')?.(CHUNKS);
  // An error on either side surfaces in the loop below.
  const decoded: AsyncIterable<Buffer> = decoder ? pipeline(raw, decoder, () => undefined) : raw;
  let size = 0;
  for await (const chunk of decoded) {
    size += chunk.length;
    if (size > maxBytes) throw new UpstreamError('too-large', `${origin} sent more than ${maxBytes} bytes.`);
    yield chunk;
  }
}
