import { audit, lockfile, vulnerability } from '../../../test/support/core-audit.js';
import { scanSarif } from './scan-sarif.js';

const FLAW = vulnerability('GHSA-1', 'High', { aliases: ['CVE-2020-1'], cwes: ['CWE-79'], fixedVersion: '3.0.0' });
const ONE = { version: '1.0.0' };

async function runOf(installed, { path = 'package-lock.json', flaws = [FLAW], triage, ignored, ...options } = {}) {
  const advisories = { 'a@1.0.0': flaws, 'a@2.0.0': flaws };
  const result = await audit(path, lockfile(installed), { advisories, ...options });
  return scanSarif({ result, toolVersion: '1.2.3', category: 'shop', triage, ignored }).runs[0];
}
const fingerprints = ({ results }) => results.map((each) => each.partialFingerprints['lockwarden/v1']);

it("points at the manifest's line by a relative URI", async () => {
  const run = await runOf({ a: ONE }, { path: 'C:\\my app\\#1\\package-lock.json' });
  expect(run.automationDetails.id).toBe('shop/');
  expect(run.results).toMatchObject([{ ruleId: 'GHSA-1', ruleIndex: 0, level: 'error', suppressions: [] }]);
  expect(run.results[0].locations[0].physicalLocation).toMatchObject({
    artifactLocation: { uri: 'my%20app/%231/package-lock.json' },
    region: { startLine: 5 },
  });
  expect(run.tool.driver.rules[0].properties.tags).toEqual(
    expect.arrayContaining(['security', 'cve-2020-1', 'cwe-79']),
  );
});

it("leaves primaryLocationLineHash to GitHub's upload action, which warns of any value but its own", async () => {
  const [{ partialFingerprints }] = (await runOf({ a: ONE })).results;
  expect(partialFingerprints).toEqual({ 'lockwarden/v1': expect.stringMatching(/^[\da-f]{32}:1$/) });
});

it('keeps a fingerprint through a move and a still vulnerable upgrade, and tells two versions apart', async () => {
  const [before] = fingerprints(await runOf({ a: ONE }));
  expect(fingerprints(await runOf({ b: ONE, a: { version: '2.0.0' } }))).toEqual([before]);
  const both = await runOf({ a: ONE, b: ONE, 'b/node_modules/a': { version: '2.0.0' } });
  expect([new Set(fingerprints(both)).size, both.tool.driver.rules.length]).toEqual([2, 1]);
});

it("lists the worst first, with each score inside its severity's band", async () => {
  const flaws = [
    vulnerability('L', 'Low', { cvss: { score: 7.5 } }),
    vulnerability('C', 'Critical', { cvss: { score: 9 } }),
  ];
  const { rules } = (await runOf({ a: ONE }, { flaws })).tool.driver;
  expect(rules.map(({ id, properties }) => `${id} ${properties['security-severity']}`)).toEqual(['C 9.1', 'L 3.9']);
});

it.each([
  ['accepted_risk', 0, ['results-set-aside']],
  ['confirmed', 1, []],
])('with the triage %s, has %i results', async (state, count, notices) => {
  const triage = () => ({ state, reason: 'Unused', expiresAt: null });
  const { results, invocations } = await runOf({ a: ONE }, { triage });
  expect([results.length, invocations[0].toolExecutionNotifications.map(({ descriptor }) => descriptor.id)]).toEqual([
    count,
    notices,
  ]);
});

it('leaves an ignored version out, and gives its fingerprint to no other', async () => {
  const installed = { a: ONE, b: ONE, 'b/node_modules/a': { version: '2.0.0' } };
  const ignored = [{ id: 'GHSA-1', package: 'a', version: '1.0.0' }];
  expect(fingerprints(await runOf(installed, { ignored }))).toEqual(fingerprints(await runOf(installed)).slice(1));
});

it('says that a scan is incomplete, and why', async () => {
  const run = await runOf({ b: ONE }, { gaps: [{ code: 'stale-data', message: 'Sync.' }] });
  const notices = run.invocations[0].toolExecutionNotifications.map((each) => `${each.level} ${each.descriptor.id}`);
  expect(notices).toEqual(['warning incomplete-scan', 'warning stale-data']);
});

it('reports typosquats and licence issues', async () => {
  const run = await runOf({ exprses: ONE }, { licensePolicy: { mode: 'allowlist', licenses: ['MIT'] } });
  expect(run.results.map(({ ruleId }) => ruleId)).toEqual(['typosquat/exprses', 'license/exprses']);
});

it("keeps an advisory's text as text, within the readers' limits", async () => {
  const run = await runOf({ a: ONE }, { flaws: [{ ...FLAW, summary: `[x](y) {0} ${'z'.repeat(3000)}` }] });
  expect(run.results[0].message.text).toContain('\\[x\\](y) {{0}}');
  expect(run.results[0].message.text).toHaveLength(2048);
  expect(run.tool.driver.rules[0].fullDescription.text).toHaveLength(1024);
});
