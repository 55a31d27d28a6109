// Message formats: https://www.postgresql.org/docs/current/protocol-message-formats.html

const HEADER_BYTES = 5;

export function typeOf(message: Buffer): string {
  return String.fromCharCode(message.readUInt8(0));
}

export function bodyOf(message: Buffer): Buffer {
  return message.subarray(HEADER_BYTES);
}

/** The zero-terminated string at the offset, and the offset after it. */
export function stringAt(bytes: Buffer, offset: number): [text: string, next: number] {
  const zero = bytes.indexOf(0, offset);
  const end = zero < 0 ? bytes.length : zero;
  return [bytes.toString('utf8', offset, end), end + 1];
}

/** Builds a message. Strings get their terminating zero. */
export function message(type: string, ...parts: (string | Uint8Array)[]): Buffer {
  const body = parts.map((part) => (typeof part === 'string' ? Buffer.from(`${part}\0`) : part));
  const bytes = Buffer.concat([Buffer.alloc(HEADER_BYTES, type), ...body]);
  bytes.writeInt32BE(bytes.length - 1, 1);
  return bytes;
}

export const SYNC = message('S');

export function fatalError(sqlState: string, text: string): Buffer {
  return message('E', 'SFATAL', 'VFATAL', `C${sqlState}`, `M${text}`, '');
}

/** The primary message of an ErrorResponse. */
export function errorText(error: Buffer): string {
  const fields = bodyOf(error).toString().split('\0');
  return fields.find((field) => field.startsWith('M'))?.slice(1) ?? '';
}

/** The columns of a DataRow in text format, with NULL as the empty string. */
export function columnsOf(row: Buffer): string[] {
  const columns: string[] = [];
  for (let offset = HEADER_BYTES + 2; offset < row.length;) {
    const end = offset + 4 + Math.max(0, row.readInt32BE(offset));
    columns.push(row.toString('utf8', offset + 4, end));
    offset = end;
  }
  return columns;
}

/** Cuts a byte stream into messages. A message that spans chunks is joined once, when all of it is there. */
export class MessageReader {
  private chunks: Buffer[] = [];
  private size = 0;

  push(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.size += chunk.length;
  }

  /** Returns the next complete message. Only the messages that open a connection have no type byte. */
  next({ typed }: { typed: boolean }): Buffer | undefined {
    const lengthAt = typed ? 1 : 0;
    const length = this.front(lengthAt + 4)?.readInt32BE(lengthAt);
    if (length === undefined) return undefined;
    if (length < (typed ? 4 : 8)) throw new RangeError(`invalid message length ${length}`);
    const end = lengthAt + length;
    const front = this.front(end);
    if (!front) return undefined;
    if (front.length === end) this.chunks.shift();
    else this.chunks[0] = front.subarray(end);
    this.size -= end;
    return front.subarray(0, end);
  }

  private front(bytes: number): Buffer | undefined {
    if (this.size < bytes) return undefined;
    if ((this.chunks[0]?.length ?? 0) < bytes) this.chunks = [Buffer.concat(this.chunks)];
    return this.chunks[0];
  }
}

const PROTOCOL_MAJOR = 3;
const ENCRYPTION_REQUESTS = new Set([80877103, 80877104]);
const NOT_SETTINGS = new Set(['user', 'database', 'replication', 'options', 'client_encoding']);

export function asksForEncryption(packet: Buffer): boolean {
  return ENCRYPTION_REQUESTS.has(packet.readInt32BE(4));
}

/** The settings that a StartupMessage asks for, directly or as `-c name=value` and `--name=value` in `options`. */
export function startupSettings(packet: Buffer): Map<string, string> {
  if (packet.readInt16BE(4) !== PROTOCOL_MAJOR) throw new RangeError('unsupported start-up message');
  const fields = packet.toString('utf8', 8).split('\0');
  const parameters = new Map<string, string>();
  for (let index = 0; fields[index]; index += 2) parameters.set(fields[index] ?? '', fields[index + 1] ?? '');

  const settings = new Map<string, string>();
  for (const [word] of (parameters.get('options') ?? '').matchAll(/(?:\\.|[^\s\\])+/gs)) {
    if (word === '-c') continue;
    const [, name, value] = /^(?:--|-c)?([^=]+)=(.*)$/s.exec(word.replace(/\\(.)/gs, '$1')) ?? [];
    if (name === undefined || value === undefined) throw new RangeError(`unsupported start-up option ${word}`);
    settings.set(name.replaceAll('-', '_').toLowerCase(), value);
  }
  for (const [name, value] of parameters) if (!NOT_SETTINGS.has(name)) settings.set(name.toLowerCase(), value);
  return settings;
}

/** AuthenticationOk, BackendKeyData and ReadyForQuery. Only this process and its user can connect, so nothing is checked. */
export function greeting(connection: number): Buffer[] {
  const key = Buffer.alloc(8);
  key.writeUInt32BE(connection % 2 ** 31);
  return [message('R', Buffer.alloc(4)), message('K', key), message('Z', Buffer.from('I'))];
}
