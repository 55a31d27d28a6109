import { decodeText } from './decode-text.js';
import { FileTree } from './file-tree.js';

const utf16le = (text) => Buffer.from(text, 'utf16le');
const utf16be = (text) => utf16le(text).swap16();
const TEXT = '{\r\n"author": "Zoë 山田 🙂"}';
const read = (content) => new FileTree({ path: 'package.json', content }).manifest.content;

it.each([
  ['UTF-8', Buffer.from(TEXT)],
  ['UTF-8 with a byte order mark', Buffer.from(`\uFEFF${TEXT}`)],
  ['UTF-16LE with a byte order mark', utf16le(`\uFEFF${TEXT}`)],
  ['UTF-16BE with a byte order mark', utf16be(`\uFEFF${TEXT}`)],
])('decodes %s', (_name, bytes) => {
  expect(decodeText(bytes)).toBe(TEXT);
});

it('drops a byte order mark that the sender left in the text', () => {
  expect(read(`\uFEFF${TEXT}`)).toBe(TEXT);
});

it.each([
  ['UTF-16LE without a byte order mark', decodeText(utf16le(TEXT))],
  ['UTF-16BE without a byte order mark', decodeText(utf16be(TEXT))],
  ['UTF-16 that was read as UTF-8', utf16le(`\uFEFF${TEXT}`).toString('utf8')],
  ['UTF-16 that was read as Latin-1', utf16be(`\uFEFF${TEXT}`).toString('latin1')],
  ['UTF-32', decodeText(Buffer.from('fffe00007b0000007d000000', 'hex'))],
  ['a NUL late in the text', `${TEXT}\0`],
])('refuses %s, and names the likely cause', (_name, content) => {
  expect(() => read(content)).toThrow(/package.json holds NUL .*UTF-16.*byte order mark.*save it as UTF-8/);
});
