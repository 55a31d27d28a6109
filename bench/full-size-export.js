// Grows a small OSV export to the size and mix of today's, and reads one with the least work that is possible.
import { createHash } from 'node:crypto';
import { closeSync, copyFileSync, mkdirSync, openSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ZipFile } from '../dist/src/upstream/feeds/zip-file.js';
import { ZipWriter } from '../test/support/zip-writer.js';

const NPM_RECORDS = 227_000;

function* recordsIn(path) {
  const descriptor = openSync(path, 'r');
  const zip = ZipFile.open(descriptor);
  for (const entry of zip.entries()) {
    if (zip.nameOf(entry).endsWith('.json')) yield JSON.parse(zip.contentOf(entry, Infinity).toString());
  }
  closeSync(descriptor);
}

/** Unzips and decodes every record on one thread, and keeps nothing. Returns how many are not withdrawn. */
export function decodeExport(folder) {
  let live = 0;
  for (const ecosystem of ['npm', 'NuGet']) {
    for (const record of recordsIn(join(folder, ecosystem, 'all.zip'))) if (!record.withdrawn) live++;
  }
  return live;
}

/** Adds copies of the npm malware records, each with its own id, package and hashes. Returns the npm zip's size. */
export function growExport(from, to) {
  for (const ecosystem of ['npm', 'NuGet']) mkdirSync(join(to, ecosystem), { recursive: true });
  copyFileSync(join(from, 'NuGet/all.zip'), join(to, 'NuGet/all.zip'));
  const records = [...recordsIn(join(from, 'npm/all.zip'))];
  const malware = records.filter(({ id, withdrawn }) => id.startsWith('MAL-') && !withdrawn);
  const makers = new Map(records.map((record) => [record.id, () => JSON.stringify(record)]));
  for (let number = 0; makers.size < NPM_RECORDS; number++) {
    const id = `MAL-2026-${number}`;
    makers.set(id, () => copyOf(malware[number % malware.length], id));
  }
  const zip = new ZipWriter(join(to, 'npm/all.zip'));
  for (const id of [...makers.keys()].sort()) zip.add(`${id}.json`, makers.get(id)());
  zip.end();
  return statSync(join(to, 'npm/all.zip')).size;
}

function copyOf(record, id) {
  const hashOf = (text) => createHash('sha256').update(`${id}${text}`).digest('hex');
  const { name } = record.affected[0].package;
  return JSON.stringify({ ...record, id })
    .replaceAll(`"name":${JSON.stringify(name)}`, () => `"name":${JSON.stringify(`${name}-${hashOf('').slice(0, 5)}`)}`)
    .replace(/("summary":"Malicious code in \S+)/, (start) => `${start}-${hashOf('').slice(0, 5)}`)
    .replace(/\b[\da-f]{64}\b/g, hashOf)
    .replace(/GHSA(-\w{4}){3}/g, (alias) => `GHSA-${hashOf(alias).slice(0, 12).match(/.{4}/g).join('-')}`);
}
