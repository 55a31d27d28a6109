import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { ZipFile as Writer } from 'yazl';
import { ZipFile } from './zip-file.js';

const folder = mkdtempSync(join(tmpdir(), 'lockwarden-zip-'));
afterAll(() => rmSync(folder, { recursive: true }));

const FILES = { 'a.json': 'first '.repeat(20_000), 'folder/é.json': 'second', empty: '' };

function zipOf(entryOptions = {}, endOptions = {}, files = FILES) {
  const zip = new Writer();
  for (const [name, text] of Object.entries(files)) zip.addBuffer(Buffer.from(text), name, entryOptions);
  zip.end(endOptions);
  return buffer(zip.outputStream);
}

function read(bytes, maxBytes = Infinity) {
  writeFileSync(join(folder, 'test.zip'), bytes);
  const descriptor = openSync(join(folder, 'test.zip'), 'r');
  try {
    const zip = ZipFile.open(descriptor);
    return [...zip.entries()].reverse().map((entry) => [zip.nameOf(entry), zip.contentOf(entry, maxBytes)?.toString()]);
  } finally {
    closeSync(descriptor);
  }
}

it.each([
  ['deflated entries', {}, {}],
  ['stored entries', { compress: false }, {}],
  ['ZIP64 fields', { forceZip64Format: true }, { forceZip64Format: true }],
  ['comments', { fileComment: 'A file' }, { comment: 'A zip' }],
])('reads a zip with %s in any order', async (_, entryOptions, endOptions) => {
  expect(Object.fromEntries(read(await zipOf(entryOptions, endOptions)))).toEqual(FILES);
});

it('reads a zip that zeros follow, and none that other bytes follow', async () => {
  const padded = Buffer.concat([await zipOf({}, { forceZip64Format: true }), Buffer.alloc(10_000)]);
  expect(Object.fromEntries(read(padded))).toEqual(FILES);
  // Of two zips that were joined, neither may pass for the whole.
  const whole = await zipOf();
  for (const rest of [whole, whole.subarray(0, 100)])
    expect(() => read(Buffer.concat([whole, rest]))).toThrow(/end record/);
});

it('leaves an entry over the limit unread', async () => {
  expect(Object.fromEntries(read(await zipOf(), 100))).toEqual({ ...FILES, 'a.json': undefined });
});

it('throws, or gives every content unchanged, wherever a byte is changed or the file is cut', async () => {
  const files = { a: 'first '.repeat(20), b: 'second' };
  const whole = await zipOf({}, {}, files);
  const outcomeOf = (bytes) => {
    try {
      return read(bytes).map(([, content]) => content);
    } catch {
      return 'refused';
    }
  };
  for (let at = 0; at < whole.length; at++) {
    expect(outcomeOf(whole.subarray(0, at))).toBe('refused');
    const changed = Buffer.from(whole).fill(whole[at] ^ 0x40, at, at + 1);
    expect(['refused', [files.b, files.a]]).toContainEqual(outcomeOf(changed));
  }
});
