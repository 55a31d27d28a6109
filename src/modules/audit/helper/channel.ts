// Messages over a pair of pipes. Node's own channel between processes copies a large message several times over.
// The service uses streams. The helper has nothing else to attend to, and blocking calls are much quicker.
import { read, readSync, writeSync } from 'node:fs';
import type { Readable, Writable } from 'node:stream';
import { promisify } from 'node:util';
import { deserialize, serialize } from 'node:v8';

/** The lengths of the message and of the bytes that come with it. */
const HEADER_BYTES = 8;
const NO_BYTES = Buffer.alloc(0);

type Receive<Message> = (message: Message, bytes: Buffer) => void;

function headOf(message: object, bytes: Uint8Array): Buffer {
  const head = Buffer.concat([Buffer.alloc(HEADER_BYTES), serialize(message)]);
  head.writeUInt32LE(head.length - HEADER_BYTES, 0);
  head.writeUInt32LE(bytes.length, 4);
  return head;
}

/** Gives the spaces that one message fills, each when the one before is full, and then delivers it. */
function* unframe<Message>(receive: Receive<Message>): Generator<Buffer, void> {
  const header = Buffer.alloc(HEADER_BYTES);
  yield header;
  const serialised = Buffer.allocUnsafe(header.readUInt32LE(0));
  const bytes = Buffer.allocUnsafeSlow(header.readUInt32LE(4));
  yield serialised;
  if (bytes.length > 0) yield bytes;
  receive(deserialize(serialised) as Message, bytes);
}

function* unframeAll<Message>(receive: Receive<Message>): Generator<Buffer, never> {
  for (;;) yield* unframe(receive);
}

/** Resolves once `bytes` is no longer needed. A stream that is broken reports that itself. */
export function sendToStream(stream: Writable, message: object, bytes: Uint8Array = NO_BYTES): Promise<void> {
  stream.write(headOf(message, bytes));
  return new Promise((resolve) => stream.write(bytes, () => resolve()));
}

export function receiveFromStream<Message>(stream: Readable, receive: Receive<Message>): void {
  const spaces = unframeAll(receive);
  let space = spaces.next().value;
  let filled = 0;
  stream.on('data', (chunk: Buffer) => {
    for (let at = 0; at < chunk.length;) {
      const copied = chunk.copy(space, filled, at);
      at += copied;
      filled += copied;
      if (filled === space.length) [space, filled] = [spaces.next().value, 0];
    }
  });
}

export function sendToDescriptor(descriptor: number, message: object, bytes: Uint8Array = NO_BYTES): void {
  for (const part of [headOf(message, bytes), bytes])
    for (let at = 0; at < part.length;) at += writeSync(descriptor, part, at);
}

/** Blocks only within a message. Resolves when the other end closes. */
export async function receiveFromDescriptor<Message>(descriptor: number, receive: Receive<Message>): Promise<void> {
  for (;;) {
    let begun = false;
    for (const space of unframe(receive)) {
      for (let filled = 0; filled < space.length; begun = true) {
        const rest = space.subarray(filled);
        const count = begun
          ? readSync(descriptor, rest)
          : (await promisify(read)(descriptor, rest, 0, rest.length, null)).bytesRead;
        if (count === 0) return;
        filled += count;
      }
    }
  }
}
