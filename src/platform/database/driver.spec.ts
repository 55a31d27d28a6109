import pg from 'pg';
import { Platform } from './driver.js';

test.each(['', 'plain', "'; drop table x; --", '\\', "\\'", "a''b\\\\c", '$& $1 ?', '{"a":"\\"é😀\\""}\n'])(
  'escapes %j as node-postgres does',
  (text) => {
    expect(new Platform().escape(text)).toBe(pg.escapeLiteral(text));
  },
);

test('escapes the strings in a list, and leaves other values to the ORM', () => {
  expect(new Platform().escape(["o'", 1, Buffer.from('a')])).toBe("'o''', 1, E'\\\\x61'");
});
