const WORTH_RELEASING = 256 * 1024;

/**
 * Empties a large buffer that has its memory to itself. The next minor collection then frees that memory, which would
 * otherwise wait for a full one, and bring it closer.
 */
export function releaseBytes({ buffer, length }: Uint8Array): void {
  if (length < WORTH_RELEASING || buffer.byteLength !== length) return;
  structuredClone(buffer, { transfer: [buffer as ArrayBuffer] });
}
