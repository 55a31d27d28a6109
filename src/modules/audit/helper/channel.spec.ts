import { closeSync, mkdtempSync, openSync, rmSync, truncateSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { receiveFromDescriptor, receiveFromStream, sendToDescriptor, sendToStream } from './channel.js';

const plain = (message, bytes) => [message.text, [...bytes]];

it('delivers every message whole and in order, however the stream cuts them', async () => {
  const messages = fc.array(fc.tuple(fc.record({ text: fc.string({ unit: 'binary' }) }), fc.uint8Array()));
  await fc.assert(
    fc.asyncProperty(messages, fc.integer({ min: 1, max: 100 }), async (sent, step) => {
      const [written, read] = [new PassThrough(), new PassThrough()];
      const wire = written.toArray();
      await Promise.all(sent.map(([message, bytes]) => sendToStream(written, message, Buffer.from(bytes))));
      written.end();
      const all = Buffer.concat(await wire);

      const received = [];
      receiveFromStream(read, (message, bytes) => received.push(plain(message, bytes)));
      for (let at = 0; at < all.length; at += step) read.emit('data', all.subarray(at, at + step));
      expect(received).toEqual(sent.map(([message, bytes]) => plain(message, bytes)));
    }),
    { seed: 1 },
  );
});

it('drops a message that the end of a descriptor cuts short', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'lockwarden-'));
  const path = join(folder, 'wire');
  const out = openSync(path, 'w');
  sendToDescriptor(out, { text: 'bare' });
  sendToDescriptor(out, { text: 'whole' }, Buffer.of(1, 2));
  sendToDescriptor(out, { text: 'cut' }, Buffer.of(3, 4));
  closeSync(out);
  truncateSync(path, statSync(path).size - 1);

  const received = [];
  const from = openSync(path, 'r');
  await receiveFromDescriptor(from, (message, bytes) => received.push(plain(message, bytes)));
  closeSync(from);
  rmSync(folder, { recursive: true });
  expect(received).toEqual([
    ['bare', []],
    ['whole', [1, 2]],
  ]);
});
