import {
  audit,
  failure,
  fieldOf,
  jsonText,
  lockfile,
  packagesOf,
  runAudit,
  tableSources,
  vulnerability,
  warningsOf,
} from '../../../test/support/core-audit.js';
import { decodeText } from '../model/decode-text.js';
import { auditInventory, takeInventory } from './run-audit.js';

const ONE = { version: '1.0.0' };
const auditLock = (installed, options?) => audit('package-lock.json', lockfile(installed), options);
const found = (facts) => ({
  status: 'found',
  facts: { latestVersion: '2.0.0', license: null, deprecated: null, versionExists: true, ...facts },
});

it('reports each name and version once, in an order that the file does not decide', async () => {
  const entries = [
    ['b', { version: '10.0.0' }],
    ['a', ONE],
    ['a/node_modules/b', { version: '9.0.0' }],
    ['B', ONE],
    ['B/node_modules/a', ONE],
  ];
  const result = await auditLock(Object.fromEntries(entries));
  expect(packagesOf(result)).toEqual(['B@1.0.0', 'a@1.0.0', 'b@9.0.0', 'b@10.0.0']);
  expect(await auditLock(Object.fromEntries(entries.toReversed()))).toEqual(result);
});

it('counts vulnerabilities by severity, once for all copies', async () => {
  const advisories = { 'a@1.0.0': ['Critical', 'High', 'High', 'Low'].map((each, id) => vulnerability(`${id}`, each)) };
  expect(await auditLock({ a: ONE, b: ONE, 'b/node_modules/a': ONE }, { advisories })).toMatchObject({
    packageCount: 2,
    vulnerabilityCount: 4,
    criticalCount: 1,
    highCount: 2,
    moderateCount: 0,
    lowCount: 1,
    score: 60,
    grade: 'C',
  });
});

it('matches malware when any copy came from the registry', async () => {
  const advisories = { 'a@1.0.0': [vulnerability('MAL-1', 'Critical', { malicious: true })] };
  const result = await auditLock({ a: { ...ONE, resolved: 'file:a.tgz' }, 'b/node_modules/a': ONE }, { advisories });
  expect(result).toMatchObject({ score: 0, grade: 'F' });
});

it.each(['starter-data', 'stale-data'])('gives I rather than A on %s', async (code) => {
  const gaps = [{ code, message: 'Sync the advisories.' }];
  expect(await auditLock({ a: ONE }, { gaps })).toMatchObject({
    complete: false,
    grade: 'I',
    score: 100,
    warnings: gaps,
  });
});

it("prefers the registry's licence to the lockfile's, except for a tarball", async () => {
  const entry = { ...ONE, license: 'ISC' };
  const lookups = {
    'a@1.0.0': found({ license: 'MIT', deprecated: 'Use b' }),
    'b@1.0.0': found({}),
    'c@1.0.0': found({ license: 'MIT' }),
  };
  const result = await auditLock({ a: entry, b: entry, c: { ...entry, resolved: 'file:c.tgz' } }, { lookups });
  expect(fieldOf(result, 'license')).toEqual({ a: 'MIT', b: 'ISC', c: 'ISC' });
  expect(result.reports[0]).toMatchObject({ latestVersion: '2.0.0', deprecated: 'Use b', purl: 'pkg:npm/a@1.0.0' });
});

it('loses only details to a registry that is away or lacks a package', async () => {
  const lookups = { 'a@1.0.0': { status: 'unavailable', reason: 'HTTP 503' }, 'b@1.0.0': { status: 'not-found' } };
  const result = await auditLock({ a: ONE, b: ONE }, { lookups, advisories: { 'a@1.0.0': [vulnerability('1')] } });
  expect(result).toMatchObject({ complete: true, highCount: 1 });
  expect(result.reports[0]).toMatchObject({ latestVersion: 'unknown', license: 'unknown' });
  expect(result.warnings).toEqual([
    { code: 'registry-unavailable', message: expect.stringContaining('HTTP 503') },
    { code: 'not-in-registry', message: expect.stringContaining('b@1.0.0') },
  ]);
});

it.each([
  ['allowlist', ['MIT'], ['b', 'c']],
  ['blocklist', ['GPL-3.0-only'], ['b']],
])('applies a licence %s, and says which licences are unknown', async (mode, licenses, offenders) => {
  const installed = { a: { ...ONE, license: 'MIT' }, b: { ...ONE, license: 'GPL-3.0-only' }, c: ONE };
  const result = await auditLock(installed, { licensePolicy: { mode, licenses } });
  expect(result.licenseIssues.map(({ id }) => id)).toEqual(offenders);
  expect(warningsOf(result)).toEqual(['unknown-licenses']);
  expect(result.score).toBeLessThan(100);
});

it('judges the real name of an alias for typosquats', async () => {
  const result = await auditLock({ expresss: { name: 'express', ...ONE }, express: { name: 'exprses', ...ONE } });
  expect(result.typosquatWarnings).toMatchObject([{ id: 'exprses', installedVersion: '1.0.0', similarTo: 'express' }]);
  expect(result.grade).toBe('B');
});

it('matches a stored inventory again without its manifest', async () => {
  const request = { filename: 'package-lock.json', content: jsonText(lockfile({ a: ONE, b: {} })) };
  const { inventory } = await takeInventory(request, tableSources().registry);
  const later = tableSources({ advisories: { 'a@1.0.0': [vulnerability('1')] } });
  const result = await auditInventory(JSON.parse(JSON.stringify(inventory)), later);
  expect(result).toMatchObject({ highCount: 1, complete: false, unresolved: [{ id: 'b' }] });
});

it('gives the same result however the file was saved', async () => {
  const text = jsonText(lockfile({ a: ONE }));
  const saved = decodeText(Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le'));
  const options = { advisories: { 'a@1.0.0': [vulnerability('1')] } };
  expect(await audit('package-lock.json', saved, options)).toEqual(await audit('package-lock.json', text, options));
});

it.each([
  ['pom.xml', '<project/>', /pom.xml is not a supported manifest; give one of package-lock.json/],
  ['package.json', '\uFEFF \n', /package.json is empty/],
])('refuses %s with the cause', async (filename, content, message) => {
  await expect(audit(filename, content)).rejects.toMatchObject(failure('invalid', message));
});

it('takes 50,000 distinct packages and refuses one more', async () => {
  const take = (length) => {
    const installed = Object.fromEntries(Array.from({ length }, (_, index) => [`p${index}`, ONE]));
    const content = JSON.stringify(lockfile({ ...installed, 'p0/node_modules/p1': ONE }));
    return takeInventory({ filename: 'package-lock.json', content }, tableSources().registry);
  };
  expect((await take(50_000)).inventory.packages.length).toBe(50_000);
  await expect(take(50_001)).rejects.toMatchObject(failure('too-large', /more than 50000 packages/));
});

it('reports 25,000 findings and refuses more, before it asks a registry', async () => {
  const sources = tableSources();
  sources.advisories.match = ({ name }) => (name === 'extra' ? [vulnerability('GHSA-x')] : many);
  const many = Array.from({ length: 250 }, (_, index) => vulnerability(`GHSA-${index}`));
  const installed = Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`p${index}`, ONE]));
  const run = (packages) =>
    runAudit({ filename: 'package-lock.json', content: JSON.stringify(lockfile(packages)) }, sources);
  expect((await run(installed)).vulnerabilityCount).toBe(25_000);
  sources.registry.lookUp = () => Promise.reject(new Error('The registry was asked.'));
  await expect(run({ ...installed, extra: ONE })).rejects.toMatchObject(failure('too-large', /more than 25000 vuln/));
});
