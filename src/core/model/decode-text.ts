import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** Decodes UTF-16 if its byte order mark leads the bytes, and otherwise UTF-8. The mark is dropped. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}
