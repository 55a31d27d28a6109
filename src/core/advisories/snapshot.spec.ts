import { DEFINITIONS } from '../ecosystems/index.js';
import { AdvisoryIndex } from './advisory-index.js';
import { createSnapshot } from './snapshot.js';

const now = Date.parse('2025-06-30T00:00:00Z');
const daysAgo = (days) => now - days * 86_400_000;
const loaded = (ecosystem, syncedDays = 0, newestDays = 0) => ({
  loaded: {
    index: new AdvisoryIndex(DEFINITIONS[ecosystem]),
    count: 5,
    skipped: 0,
    syncedAt: daysAgo(syncedDays),
    newestAt: daysAgo(newestDays),
  },
});
const gapsOf = (feeds, maxAgeDays = 7) =>
  ['npm', 'nuget'].map(
    (ecosystem) => createSnapshot(DEFINITIONS, feeds, { now, maxAgeDays }).gaps(ecosystem, [])[0]?.code,
  );

it('serves the starter set only for an ecosystem that has not loaded', () => {
  const snapshot = createSnapshot(DEFINITIONS, { npm: loaded('npm') }, { now, maxAgeDays: 7 });
  expect(snapshot.status.source).toBe('starter');
  expect(gapsOf({ npm: loaded('npm') })).toEqual([undefined, 'starter-data']);
  expect(snapshot.match({ ecosystem: 'npm', name: 'lodash', version: '4.17.4' })).toEqual([]);
  expect(snapshot.match({ ecosystem: 'nuget', name: 'newtonsoft.json', version: '12.0.1' })).toMatchObject([
    { id: 'GHSA-5crp-9r3c-p9vr', severity: 'High', fixedVersion: '13.0.1' },
  ]);
});

it('knows malware in the starter set by its version', () => {
  const match = (version) =>
    createSnapshot(DEFINITIONS, {}, { now, maxAgeDays: 7 }).match({ ecosystem: 'npm', name: 'event-stream', version });
  expect(match('3.3.6')).toMatchObject([{ malicious: true, severity: 'Critical' }]);
  expect(match('3.3.4')).toEqual([]);
});

it.each(['npm', 'nuget'])('has only valid bounds in the %s starter set', (ecosystem) => {
  const bounds = DEFINITIONS[ecosystem].starterAdvisories.flatMap((row) =>
    Object.values(row[4])
      .join(' ')
      .split(/<=?|[ *]/)
      .filter(Boolean),
  );
  expect(bounds.filter((bound) => !DEFINITIONS[ecosystem].versions.parse(bound))).toEqual([]);
});

it('calls an ecosystem stale when its own last sync is old', () => {
  expect(gapsOf({ npm: loaded('npm', 7), nuget: loaded('nuget', 8) })).toEqual([undefined, 'stale-data']);
});

it('calls all data stale when its newest record is old, but not one quiet ecosystem', () => {
  expect(gapsOf({ npm: loaded('npm', 0, 8), nuget: loaded('nuget', 0, 30) })).toEqual(['stale-data', 'stale-data']);
  expect(gapsOf({ npm: loaded('npm', 0, 1), nuget: loaded('nuget', 0, 30) })).toEqual([undefined, undefined]);
});

it('checks no age when the limit is 0', () => {
  expect(gapsOf({ npm: loaded('npm', 900, 900) }, 0)).toEqual([undefined, 'starter-data']);
});
