import { isAscii } from 'node:buffer';
import type { SourceFile } from './audit-request.js';
import { Failure } from './errors.js';
import { encodingOf } from './text-encoding.js';

/** A byte order mark as itself, then UTF-8's and UTF-16's read as Latin-1, then UTF-16's read as UTF-8. */
const BYTE_ORDER_MARKS = /^(?:\uFEFF|\xEF\xBB\xBF|\xFF\xFE|\xFE\xFF|\uFFFD\uFFFD){0,4}/;

/** Reads UTF-8 or UTF-16, with or without a byte order mark. */
export function decodeText(bytes: Uint8Array): string {
  const encoding = encodingOf(bytes);
  // Copying ASCII is several times as fast as decoding it.
  if (encoding === 'utf-8' && isAscii(bytes)) {
    return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString('latin1');
  }
  return new TextDecoder(encoding).decode(bytes);
}

/** Drops a byte order mark, and recovers UTF-16 that the sender read as UTF-8 or Latin-1. */
export function repairText({ path, content }: SourceFile): string {
  const mark = BYTE_ORDER_MARKS.exec(content)?.[0] ?? '';
  const text = content.slice(mark.length);
  if (text[0] !== '\0' && text[1] !== '\0') return text;

  const bytes = originalBytes(text, mark);
  const recovered = bytes && bytes.length % 2 === 0 ? decodeText(bytes) : undefined;
  if (recovered === undefined || recovered.includes('\0')) {
    throw new Failure(
      'invalid',
      `${path} is binary, or UTF-16 that lost characters when it was read as another encoding; save it as UTF-8.`,
    );
  }
  return recovered;
}

function originalBytes(text: string, mark: string): Uint8Array | undefined {
  if (text.includes('\uFFFD')) return undefined;
  if (mark.includes('\uFFFD')) return Buffer.from(text, 'utf8');
  if (!/[\u0100-\uFFFF]/.test(text)) return Buffer.from(text, 'latin1');
  return mark === '' ? Buffer.from(text, 'utf8') : undefined;
}
