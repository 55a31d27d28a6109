import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { osvRecord } from '../../../test/support/osv-export.js';
import { readOsvRecord } from '../../core/advisories/osv-record.js';
import { DEFINITIONS } from '../../core/ecosystems/index.js';
import { AdvisoryReader } from './advisory-files.js';
import { packRecord } from './packed-records.js';
import { DamagedTable, writeTable } from './table-file.js';

const folder = mkdtempSync(join(tmpdir(), 'lockwarden-files-'));
afterAll(() => rmSync(folder, { recursive: true }));

function publish(...ids) {
  const path = join(folder, ids.join('-'));
  const rowOf = (id) => ['pkg', packRecord(readOsvRecord(osvRecord({ id, name: 'pkg' }), DEFINITIONS.npm)).line];
  writeTable(path, null, ids.map(rowOf));
  return { feeds: { npm: { error: null, loaded: { path, syncedAt: 0, count: ids.length } } }, maxAgeDays: 0 };
}

const found = (snapshot) => snapshot.match({ ecosystem: 'npm', name: 'pkg', version: '1.0.0' }).map(({ id }) => id);

it('opens a file once, and follows a replacement', () => {
  const reader = new AdvisoryReader();
  const files = publish('A', 'B');
  reader.snapshot(files);
  rmSync(files.feeds.npm.loaded.path);
  expect(found(reader.snapshot(structuredClone(files)))).toEqual(['A', 'B']);
  expect(found(reader.snapshot(publish('C')))).toEqual(['C']);
  reader.close();
});

it('closes a replaced file, unless it was asked to wait', () => {
  const snapshotBeforeReplacement = (reader) => [publish('A'), publish('B')].map((files) => reader.snapshot(files))[0];
  expect(() => found(snapshotBeforeReplacement(new AdvisoryReader()))).toThrow(DamagedTable);
  expect(found(snapshotBeforeReplacement(new AdvisoryReader({ closeDelayMs: 1000 })))).toEqual(['A']);
});

it.each(['npm', 'kev'])('refuses a missing %s file every time, and does not fall back to the former one', (feed) => {
  const reader = new AdvisoryReader();
  const files = publish('A');
  reader.snapshot(files);
  const missing = { error: null, loaded: { path: join(folder, 'missing'), syncedAt: 0, count: 1 } };
  const open = () => reader.snapshot({ ...files, feeds: { ...files.feeds, [feed]: missing } });
  expect(open).toThrow(DamagedTable);
  expect(open).toThrow(DamagedTable);
  reader.close();
});
