import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { DamagedTable, TableFile, writeTable } from './table-file.js';

const folder = mkdtempSync(join(tmpdir(), 'lockwarden-table-'));
const path = join(folder, 'test.table');
afterAll(() => rmSync(folder, { recursive: true }));

/** The values of these keys, or `refused`. */
function lookUp(keys) {
  const table = TableFile.open(path);
  try {
    return table ? [table.header, ...keys.map((key) => table.get(key)[0]?.toString())] : 'refused';
  } catch (error) {
    if (error instanceof DamagedTable) return 'refused';
    throw error;
  } finally {
    table?.close();
  }
}

test('gives back what was written, and nothing else', () => {
  const key = fc.string({ unit: 'grapheme' }).filter((text) => !text.includes('\n'));
  fc.assert(
    fc.property(fc.array(fc.tuple(key, fc.string({ unit: 'binary' }))), key, (pairs, other) => {
      const rows = new Map(pairs);
      writeTable(path, { size: rows.size }, rows);
      expect(lookUp([...rows.keys(), other])).toEqual([{ size: rows.size }, ...rows.values(), rows.get(other)]);
    }),
    { seed: 1, numRuns: 50 },
  );
  expect(readdirSync(folder)).toEqual(['test.table']);
});

test('gives every row of a key, and all rows in the order written', () => {
  const rows = Array.from({ length: 3000 }, (_, row) => [`key-${row % 1000}`, String(row).repeat(100)]);
  rows.splice(2500, 0, ['larger than a write', 'é'.repeat(300_000)]);
  writeTable(path, 0, rows);
  const table = TableFile.open(path);
  expect(table.get('key-7').map(String)).toEqual([7, 1007, 2007].map((row) => rows[row][1]));
  expect([...table.rows()].map((row) => row.map(String))).toEqual(rows);
  table.close();
});

test('tells apart keys with one hash', () => {
  writeTable(path, 0, Object.entries({ costarring: 'a', liquid: 'b', declinate: 'c' }));
  expect(lookUp(['costarring', 'liquid', 'declinate', 'macallums'])).toEqual([0, 'a', 'b', 'c', undefined]);
});

test('refuses a file with any byte changed, or cut anywhere', () => {
  writeTable(path, { a: 1 }, Object.entries({ lodash: 'one', qs: 'two' }));
  const whole = readFileSync(path);
  for (let at = 0; at < whole.length; at++) {
    for (const damaged of [whole.with(at, whole[at] ^ 4), whole.subarray(0, at)]) {
      writeFileSync(path, damaged);
      expect([at, lookUp(['lodash', 'qs'])]).toEqual([at, 'refused']);
    }
  }
});

test('a reader keeps the file it opened while that is replaced', () => {
  writeTable(path, 1, [['qs', 'old']]);
  const table = TableFile.open(path);
  writeTable(path, 2, [['qs', 'newer']]);
  expect([table.get('qs').toString(), ...lookUp(['qs'])]).toEqual(['old', 2, 'newer']);
  table.close();
});
