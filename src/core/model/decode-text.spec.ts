import { decodeText, repairText } from './decode-text.js';

const utf16le = (text) => Buffer.from(text, 'utf16le');
const utf16be = (text) => utf16le(text).swap16();
const ENCODINGS = [
  ['UTF-8', (text) => Buffer.from(text)],
  ['UTF-8 with a mark', (text) => Buffer.from(`\uFEFF${text}`)],
  ['UTF-16LE', utf16le],
  ['UTF-16LE with a mark', (text) => utf16le(`\uFEFF${text}`)],
  ['UTF-16BE', utf16be],
  ['UTF-16BE with a mark', (text) => utf16be(`\uFEFF${text}`)],
];
const ASCII = '{\r\n  "name": "app"\r\n}\r\n';
const WIDE = '{"author": "Zoë 山田 🙂"}';
const repair = (content) => repairText({ path: 'package.json', content });

describe.each(ENCODINGS)('%s', (_name, encode) => {
  it('is decoded from bytes', () => {
    expect(decodeText(encode(WIDE))).toBe(WIDE);
  });

  it.each(['utf8', 'latin1'])('is recovered when ASCII text was read as %s', (readAs) => {
    expect(repair(encode(ASCII).toString(readAs))).toBe(ASCII);
  });
});

describe.each(ENCODINGS.slice(2))('%s beyond ASCII', (_name, encode) => {
  it('is recovered from Latin-1, which loses nothing', () => {
    expect(repair(encode(WIDE).toString('latin1'))).toBe(WIDE);
  });

  it('is refused when reading it as UTF-8 lost bytes', () => {
    expect(() => repair(encode(WIDE).toString('utf8'))).toThrow(/package.json .*UTF-16.*save it as UTF-8/);
  });
});

it('refuses UTF-32 rather than misreading it', () => {
  expect(() => repair('{\0\0\0}\0\0\0')).toThrow(/binary/);
});
