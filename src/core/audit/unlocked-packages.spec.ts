import { lockfile, warningsOf } from '../../../test/support/core-audit.js';
import { LOCK_WRITERS, treeRequest } from '../../../test/support/npm-locks.js';
import { osvRecord } from '../../../test/support/osv-export.js';
import { AdvisoryIndex } from '../advisories/advisory-index.js';
import { readOsvRecord } from '../advisories/osv-record.js';
import { createSnapshot } from '../advisories/snapshot.js';
import { DEFINITIONS } from '../ecosystems/index.js';
import { packagesAfterScan } from '../exposure/watched-packages.js';
import { auditJob } from './audit-job.js';
import { isCompleteApartFromAdvisories } from './match-inventory.js';

const { npm, pnpm, bun } = LOCK_WRITERS;
const ROOT = { dependencies: { a: '1.0.0' } };
const NOW = Date.parse('2026-06-01');
const registry = { lookUp: async (packages) => packages.map(() => ({ status: 'no-registry' })) };
const flaw = (name, events = [{ introduced: '1.0.0' }, { fixed: '1.2.6' }]) =>
  osvRecord({
    id: 'GHSA-flaw',
    aliases: ['CVE-2021-1'],
    affected: [{ package: { ecosystem: 'npm', name }, ranges: [{ type: 'SEMVER', events }] }],
  });

function snapshotOf(record) {
  const index = AdvisoryIndex.of(DEFINITIONS.npm, [readOsvRecord(record, DEFINITIONS.npm).advisory]);
  const loaded = { index, count: 1, skipped: 0, newestAt: NOW, syncedAt: NOW };
  return createSnapshot(DEFINITIONS, { npm: { loaded } }, { now: NOW, maxAgeDays: 0 });
}

const auditWith = (files, record = flaw('m')) =>
  auditJob({ files: treeRequest(files), now: NOW }, { advisories: snapshotOf(record), registry });

const withPeer = (write, m, more = {}) => write(ROOT, { 'a@1.0.0': { peerDependencies: { m }, ...more } });
const BUNDLING = pnpm(ROOT, { 'a@1.0.0': { bundledDependencies: ['m'] } });
const local = { name: 'local', devDependencies: { m: '^1.2.0' } };
const WITH_FOLDER = pnpm(
  { dependencies: { ...ROOT.dependencies, local: 'file:local' } },
  { 'a@1.0.0': {} },
  { folders: { local } },
);

describe.each([
  ['a package that pnpm bundles', BUNDLING],
  [
    'a bundled package that npm did not unpack',
    npm(ROOT, { 'a@1.0.0': { dependencies: { m: '^1' }, bundleDependencies: ['m'] } }),
  ],
  ['a peer that npm left out', withPeer(npm, '^1.2.0')],
  ['a peer that Bun left out', withPeer(bun, '^1.2.0')],
  ["the project's own peer", npm({ ...ROOT, peerDependencies: { m: '1' } }, { 'a@1.0.0': {} })],
  [
    'an optional dependency that npm could not fetch',
    npm({ ...ROOT, optionalDependencies: { m: '1.2.5' } }, { 'a@1.0.0': {} }),
  ],
  [
    'an optional dependency that Bun could not fetch',
    bun({ ...ROOT, optionalDependencies: { m: '1.2.5' } }, { 'a@1.0.0': {} }),
  ],
  ["a local folder's development dependency", WITH_FOLDER],
])('%s', (_, files) => {
  it('is named, and leaves the result complete while no advisory is about it', async () => {
    const { result } = await auditWith(files, flaw('other'));
    expect(result).toMatchObject({
      complete: true,
      warnings: [{ code: 'not-locked', message: expect.stringMatching(/: m\b/) }],
    });
  });

  it('makes the result incomplete for as long as an advisory could affect it', async () => {
    const { result, inventory } = await auditWith(files);
    const warning = { code: 'advisory-not-ruled-out', message: expect.stringMatching(/: m\b.*\(GHSA-flaw\)/) };
    expect(result).toMatchObject({ complete: false, grade: 'I', warnings: [warning] });
    expect(isCompleteApartFromAdvisories(inventory, result)).toBe(true);
  });
});

it.each([
  ...['1.2.5', '<=1.0.0', '*', 'latest', '0.1 || ~1.2', '>=1.2.6-rc.1', '0.5 - 3'].map((range) => [range, false]),
  ...['1.2.6', '^1.2.6', '<1.0.0', '^0.9 || >=2', 'npm:other@1.2.5'].map((range) => [range, true]),
])('compares the range %s with the affected versions', async (range, complete) => {
  expect((await auditWith(withPeer(npm, range))).result.complete).toBe(complete);
});

it('compares a range with an advisory that has no lower bound', async () => {
  const record = flaw('m', [{ introduced: '0' }, { last_affected: '1.2.5' }]);
  const results = await Promise.all(
    ['<0.1', '>=1.2.5', '>=1.2.6'].map((range) => auditWith(withPeer(npm, range), record)),
  );
  expect(results.map(({ result }) => result.complete)).toEqual([false, false, true]);
});

it('does not name an optional peer', async () => {
  const { result } = await auditWith(withPeer(npm, '1.2.5', { peerDependenciesMeta: { m: { optional: true } } }));
  expect(result).toMatchObject({ complete: true, warnings: [] });
});

it('names a package whose bundle pnpm does not list', async () => {
  const { result } = await auditWith(pnpm(ROOT, { 'a@1.0.0': { bundledDependencies: true } }));
  expect(result).toMatchObject({
    complete: true,
    warnings: [{ code: 'not-locked', message: expect.stringContaining(': a.') }],
  });
});

it("does not name a local folder's development dependencies when it has a lockfile", async () => {
  const own = lockfile({ m: { version: '1.2.8' } }, local);
  expect(warningsOf((await auditWith({ ...WITH_FOLDER, 'local/package-lock.json': own })).result)).toEqual([]);
});

it.each([
  [{ id: 'cve-2021-1' }, true],
  [{ id: 'GHSA-flaw', package: 'm', expires: '2026-06-02' }, true],
  [{ id: 'GHSA-flaw', package: 'other' }, false],
  [{ id: 'GHSA-flaw', expires: '2026-05-01' }, false],
])('takes the ignore %j for the answer: %s', async (ignore, complete) => {
  const policy = { ignore: [{ ...ignore, reason: 'The bundled copy is 1.2.8.' }] };
  expect((await auditWith({ ...BUNDLING, '.service.yml': { policy } })).result.complete).toBe(complete);
});

describe('a watched package', () => {
  const versionsAfter = async (...scans) => {
    let watched = { packages: [], incompleteManifests: [] };
    for (const files of scans) watched = packagesAfterScan(watched, (await auditWith(files)).inventory);
    return watched.packages.filter(({ name }) => name === 'm').map(({ version }) => version);
  };
  const locked = npm(ROOT, { 'a@1.0.0': { peerDependencies: { m: '^1.2.0' } }, 'm@1.2.5': {} });

  it('is not gone while it is only left out of the lockfile', async () => {
    expect(await versionsAfter(locked, withPeer(npm, '^1.2.0'), withPeer(npm, '^1.2.0'))).toEqual(['1.2.5']);
  });

  it('is gone once the range rules its version out', async () => {
    expect(await versionsAfter(locked, withPeer(npm, '^1.2.0'), withPeer(npm, '^1.2.6'))).toEqual([]);
  });

  it('can be upgraded beside a bundled copy', async () => {
    const at = (m) =>
      pnpm({ dependencies: { a: '1.0.0', m } }, { 'a@1.0.0': { bundledDependencies: ['m'] }, [`m@${m}`]: {} });
    expect(await versionsAfter(at('1.2.5'), at('1.2.8'))).toEqual(['1.2.8']);
  });
});
