import { jsonText, runAuditWithInventory, tableSources, warningsOf } from '../../../test/support/core-audit.js';
import { isCompleteApartFromAdvisories } from '../audit/match-inventory.js';

const NOT_FOUND = { status: 'not-found' };
const NO_SUCH_VERSION = { status: 'found', facts: { latestVersion: '9.0.0', license: 'MIT', versionExists: false } };

function auditSbom({ name, subject = 'Shop.Api', lookup = NOT_FOUND, beside = [], ...more }) {
  const component = { type: 'library', name, purl: `pkg:nuget/${name}@8.0.324.11423`, ...more };
  const bom = { bomFormat: 'CycloneDX', metadata: { component: { name: subject } }, components: [component] };
  const manifests = [{ path: 'bom.json', content: jsonText(bom) }, ...beside];
  return runAuditWithInventory({ manifests }, tableSources({ lookups: { [`${name}@8.0.324.11423`]: lookup } }));
}

it.each([
  { name: 'System.Text.Json', lookup: NO_SUCH_VERSION },
  { name: 'Json.NET' },
  { name: 'System.Text.Json', subject: 'System.Demo' },
])('is incomplete when the registry lacks %j', async (component) => {
  const { result, inventory } = await auditSbom(component);
  expect(result).toMatchObject({ complete: false, grade: 'I' });
  expect(warningsOf(result)).toEqual(['sbom-not-in-registry']);
  expect(isCompleteApartFromAdvisories(inventory, result)).toBe(false);
  // A finding on the true version must not count as fixed.
  expect(inventory.manifests).toEqual([{ path: 'bom.json', complete: false }]);
});

const CONFIG = { path: 'packages.config', content: '<packages><package id="P" version="8.0.324.11423"/></packages>' };

it.each([
  ["the subject's sibling", { name: 'Shop.Core' }],
  ['an application', { name: 'Billing', type: 'application' }],
  ['a package from our own SBOM', { name: 'P', properties: [{ name: 'lockwarden:source', value: 'paket.lock' }] }],
  ['a package that a manifest names too', { name: 'P', beside: [CONFIG] }],
  ['a package that no registry was asked about', { name: 'P', lookup: { status: 'no-registry' } }],
])('stays complete with %s', async (_, component) => {
  const { result, inventory } = await auditSbom(component);
  expect(result.complete).toBe(true);
  expect(isCompleteApartFromAdvisories(inventory, result)).toBe(true);
});
