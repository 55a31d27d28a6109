// A release's backup and recording, kept in the repository for the tests.
import assert from 'node:assert/strict';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync, gzipSync } from 'node:zlib';

const FOLDER = fileURLToPath(new URL('../../test/fixtures/releases', import.meta.url));
const BACKUP = 'backup.jsonl.gz';
const RECORDING = 'recording.json.gz';

/** A fixture is opened on any later day, so it leaves out the answers and fields that depend on the date. */
const DATED_PATHS = /\/(trend|aging|deliveries)\b/;
const DATED_FIELDS = new Set(['ageDays', 'overdue']);

export const fixtureNames = () => readdirSync(FOLDER);

export function readFixture(name) {
  const recording = JSON.parse(gunzipSync(readFileSync(join(FOLDER, name, RECORDING))));
  return { backup: join(FOLDER, name, BACKUP), recording };
}

export function writeFixture(name, { backup, recording }) {
  const answers = recording.answers.filter(({ path }) => !DATED_PATHS.test(path));
  const text = JSON.stringify({ ...recording, answers }, (key, value) => (DATED_FIELDS.has(key) ? undefined : value));
  for (const content of [text, gunzipSync(readFileSync(backup)).toString()]) {
    for (const path of [tmpdir(), process.cwd()]) assert.ok(!content.includes(path), `The fixture names ${path}.`);
  }
  mkdirSync(join(FOLDER, name), { recursive: true });
  copyFileSync(backup, join(FOLDER, name, BACKUP));
  writeFileSync(join(FOLDER, name, RECORDING), gzipSync(text, { level: 9 }));
}
