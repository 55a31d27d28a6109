import { runAudit } from '../../../test/support/core-audit.js';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { jest } from '@jest/globals';
import { startFakeNpmRegistry } from '../../../test/support/fake-npm-registry.js';
import { osvRecord, startOsvFake, writeOsvExport } from '../../../test/support/osv-export.js';
import { cacheDirOf } from './local-settings.js';
import { withLocalSources } from './local-sources.js';

const HOUR = 3_600_000;
const packages = { '': { dependencies: { 'left-pad': '1.0.0' } }, 'node_modules/left-pad': { version: '1.0.0' } };
const REQUEST = { filename: 'package-lock.json', content: JSON.stringify({ lockfileVersion: 3, packages }) };
const first = () => osvRecord({ id: 'GHSA-first', fixed: '1.1.0', aliases: ['CVE-2024-0001'] });
const second = () => osvRecord({ id: 'GHSA-second' });

let folder, said, osv;
const audit = (env = {}) =>
  withLocalSources((sources) => runAudit(REQUEST, sources), {
    OFFLINE: 'true',
    LOCKWARDEN_CACHE_DIR: join(folder, 'cache'),
    OSV_URL: osv.url,
    ...env,
  });
const idsOf = ({ reports }) => reports[0].enrichedVulnerabilities.map(({ id }) => id);
const codesOf = ({ warnings }) => warnings.map(({ code }) => code);
const skip = (ms) => jest.spyOn(Date, 'now').mockReturnValue(Date.now() + ms);

function edit(name, change) {
  const path = join(folder, 'cache', name);
  writeFileSync(path, change(readFileSync(path, 'latin1')), 'latin1');
}

beforeEach(async () => {
  folder = mkdtempSync(join(tmpdir(), 'lockwarden-local-'));
  osv = await startOsvFake([first()]);
  said = '';
  jest.spyOn(process.stderr, 'write').mockImplementation((text) => !!(said += text));
});
afterEach(async () => {
  jest.restoreAllMocks();
  await osv.close();
  rmSync(folder, { recursive: true });
});

test('syncs on the first run, and again only when that is due', async () => {
  expect(await audit()).toMatchObject({ complete: true, highCount: 1, advisories: { source: 'osv', count: 2 } });
  await osv.publish([second()]);
  said = '';
  expect([idsOf(await audit()), said]).toEqual([['GHSA-first'], '']);
  skip(HOUR);
  expect(idsOf(await audit())).toEqual(['GHSA-second']);
});

test('adds and withdraws single records without the zip', async () => {
  const kept = osvRecord({ id: 'GHSA-kept' });
  await osv.publish([first(), kept], { incremental: true });
  await audit();
  const later = new Date(Date.now() + 1000).toISOString();
  await osv.publish([{ ...first(), modified: later, withdrawn: later }, kept, second()], { incremental: true });
  osv.files.delete('npm/all.zip');
  skip(HOUR);
  expect(idsOf(await audit())).toEqual(['GHSA-kept', 'GHSA-second']);
});

test('sees another source, and a changed local one, at once', async () => {
  await audit();
  const OSV_URL = await writeOsvExport(join(folder, 'osv'), [second()]);
  expect(idsOf(await audit({ OSV_URL }))).toEqual(['GHSA-second']);
  await writeOsvExport(OSV_URL, [first(), second()]);
  expect(idsOf(await audit({ OSV_URL }))).toEqual(['GHSA-first', 'GHSA-second']);
});

test('keeps its copy when the export has lost its advisories, and says how to accept that', async () => {
  await osv.publish([first(), ...Array.from({ length: 20 }, (_, i) => osvRecord({ id: `GHSA-${i}`, name: 'other' }))]);
  await audit();
  const OSV_URL = await writeOsvExport(join(folder, 'osv'), [second()]);
  expect(idsOf(await audit({ OSV_URL }))).toEqual(['GHSA-first']);
  expect(said).toContain('lockwarden advisories sync --into cache --force');
});

test('keeps its copy when the feed fails, and is incomplete once that is old', async () => {
  await audit();
  osv.files.set('npm/all.zip', 'not a zip');
  skip(HOUR);
  expect(await audit()).toMatchObject({ complete: true, highCount: 1 });
  expect(said).toMatch(/npm advisories: not synced.*stays in use/);
  skip(8 * 24 * HOUR);
  for (const result of [await audit(), await audit({ OSV_URL: '' })]) {
    expect([result.complete, idsOf(result), codesOf(result)]).toEqual([false, ['GHSA-first'], ['stale-data']]);
  }
});

test('is incomplete without advisories, and tries again on the next run', async () => {
  osv.files.clear();
  for (const result of [await audit({ OSV_URL: '' }), await audit()]) {
    expect([result.complete, codesOf(result)]).toEqual([false, ['starter-data']]);
    expect(result.warnings[0].message).toContain('lockwarden advisories sync');
  }
  await osv.publish([first()]);
  expect(idsOf(await audit())).toEqual(['GHSA-first']);
});

describe.each([
  ['a changed row', (text) => text.replace('left-pad\n', 'left-pat\n')],
  ['a cut file', (text) => text.slice(0, text.indexOf('left-pad\n'))],
  ['another format', (text) => text.replace(/^LWCACHE./, 'LWCACHE0')],
])('%s', (_, damage) => {
  beforeEach(async () => {
    await audit();
    edit('npm.table', damage);
  });
  test('is rebuilt', async () => expect(await audit()).toMatchObject({ complete: true, highCount: 1 }));
  test('is incomplete offline', async () => expect(codesOf(await audit({ OSV_URL: '' }))).toEqual(['starter-data']));
});

test('parallel runs sync once', async () => {
  const results = await Promise.all([audit(), audit(), audit()]);
  expect(results.map(idsOf)).toEqual(Array(3).fill(['GHSA-first']));
  expect(said.match(/npm advisories: 1 record/g)).toHaveLength(1);
});

test('keeps exploitation data and registry answers', async () => {
  const [KEV_URL, EPSS_URL] = [join(folder, 'kev.json'), join(folder, 'epss.csv')];
  writeFileSync(KEV_URL, JSON.stringify({ count: 1, vulnerabilities: [{ cveID: 'CVE-2024-0001' }] }));
  writeFileSync(EPSS_URL, 'cve,epss,percentile\nCVE-2024-0001,0.25,0.9\n');
  const registry = await startFakeNpmRegistry({ 'left-pad': { versions: { '1.0.0': { license: 'ISC' } } } });
  const NPM_REGISTRY_URL = registry.url;
  await audit({ KEV_URL, EPSS_URL, NPM_REGISTRY_URL });
  edit('registries.table', (text) => text.replace('ISC', 'MIT'));
  const refetched = await audit({ NPM_REGISTRY_URL });
  await registry.close();
  for (const { reports, warnings } of [refetched, await audit({ NPM_REGISTRY_URL })]) {
    expect(reports).toMatchObject([
      { license: 'ISC', enrichedVulnerabilities: [{ knownExploited: true, epss: 0.25 }] },
    ]);
    expect(warnings).toEqual([]);
  }
});

test('downloads no unchanged package on the next day', async () => {
  const registry = await startFakeNpmRegistry({ 'left-pad': { versions: { '1.0.0': { license: 'ISC' } } } });
  await audit({ NPM_REGISTRY_URL: registry.url });
  skip(24 * HOUR);
  const { reports } = await audit({ NPM_REGISTRY_URL: registry.url });
  await registry.close();
  expect([reports[0].license, registry.requests.length, registry.downloads.length]).toEqual(['ISC', 2, 1]);
});

test('names a cache folder that cannot be made', async () => {
  writeFileSync(join(folder, 'cache'), '');
  await expect(audit()).rejects.toThrow(/cannot be used.*LOCKWARDEN_CACHE_DIR/);
});

test("ignores the service's own settings in a pipeline's environment", async () => {
  expect(await audit({ DATABASE_URL: 'mysql://db/app', PORT: 'web' })).toMatchObject({ complete: true });
});

test.each([
  [{ LOCKWARDEN_CACHE_DIR: '/a', XDG_CACHE_HOME: '/b' }, 'linux', /^\/a$/],
  [{ XDG_CACHE_HOME: '/b' }, 'linux', /^\/b\/lockwarden$/],
  [{ XDG_CACHE_HOME: 'relative' }, 'linux', /\/\.cache\/lockwarden$/],
  [{}, 'darwin', /Library\/Caches\/lockwarden$/],
])('the cache for %j on %s', (env, platform, path) => expect(cacheDirOf(env, platform)).toMatch(path));
