// Made-up packages and advisories.
import { startFakeNpmRegistry } from '../../test/support/fake-npm-registry.js';
import { osvRecord, startOsvFake } from '../../test/support/osv-export.js';

const published = '2024-01-15T00:00:00Z';
const TEMPLATE_FLAW = { id: 'TEST-template', fixed: '2.0.0', aliases: ['CVE-2024-900001'], published };

/** `changes` maps an id to the fields that differ, or to those of a further advisory. */
export function advisories(changes = {}) {
  const affected = ['acme-template', 'acme-template-lite'].flatMap(
    (name) => osvRecord({ ...TEMPLATE_FLAW, name }).affected,
  );
  const records = [
    { ...TEMPLATE_FLAW, name: 'acme-template', affected },
    { id: 'TEST-parser', name: 'acme-parser', fixed: '1.5.0', label: 'CRITICAL', aliases: ['CVE-2024-900002'] },
    { id: 'TEST-router', name: 'acme-router', fixed: '3.0.0', label: 'MODERATE' },
    { id: 'TEST-logger', name: 'acme-logger', label: 'LOW' },
    { id: 'TEST-mistake', name: 'acme-router', fixed: '3.0.0' },
    { id: 'TEST-archive', name: 'acme-archive', fixed: '2.0.0' },
    { id: 'TEST-json', ecosystem: 'nuget', name: 'Acme.Json', fixed: '2.0.0', label: 'CRITICAL' },
  ];
  const byId = Object.fromEntries(records.map((record) => [record.id, record]));
  return Object.keys({ ...byId, ...changes }).map((id) =>
    osvRecord({ id, published, modified: published, ...byId[id], ...changes[id] }),
  );
}

/** What the feed says by the time of the upgrade. */
export const WITHDRAWAL = { 'TEST-mistake': { withdrawn: '2024-02-01T00:00:00Z', modified: '2024-02-01T00:00:00Z' } };

function packageNamed(name) {
  const license = name === 'acme-charts' ? 'GPL-3.0-only' : 'MIT';
  return { versions: Object.fromEntries(['1.0.0', '1.1.0', '2.0.0'].map((version) => [version, { license }])) };
}

export async function startFeeds() {
  const osv = await startOsvFake(advisories());
  const registry = await startFakeNpmRegistry(packageNamed);
  return {
    env: { OSV_URL: osv.url, NPM_REGISTRY_URL: registry.url },
    publish: (changes) => osv.publish(advisories(changes)),
    close: () => Promise.all([osv.close(), registry.close()]),
  };
}
