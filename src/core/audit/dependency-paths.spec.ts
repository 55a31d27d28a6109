import {
  audit,
  fieldOf,
  jsonText,
  lockfile,
  tableSources,
  vulnerability,
  runAudit,
} from '../../../test/support/core-audit.js';
import { requirementsOf } from '../model/inventory.js';
import { auditInventory, takeInventory } from './run-audit.js';

const any = (names) => Object.fromEntries(names.map((name) => [name, '*']));
const needs = (...names) => ({ version: '1.0.0', dependencies: any(names) });
const requires = (...names) => ({ version: '1.0.0', requires: any(names) });
const advisories = { 'bad@1.0.0': [vulnerability('A')] };
const auditLock = (content) => audit('package-lock.json', content, { advisories });
const chains = (result) => fieldOf(result, 'paths').bad.map((chain) => chain.join(' ').replaceAll('@1.0.0', ''));
const inventoryOf = async (lock) =>
  (await takeInventory({ filename: 'package-lock.json', content: jsonText(lock) }, tableSources().registry)).inventory;

it('gives the three shortest chains, on vulnerable packages only', async () => {
  const installed = { a: needs('b'), b: needs('c'), c: needs('bad'), d: needs('bad'), bad: needs() };
  const result = await auditLock(lockfile(installed, needs('a', 'b', 'd', 'bad')));
  expect(chains(result)).toEqual(['bad', 'd bad', 'b c bad']);
  expect(result.reports[0]).not.toHaveProperty('paths');
});

it('follows the copy that Node would load, through optional and peer dependencies', async () => {
  const installed = {
    a: needs('bad'),
    'a/node_modules/bad': { version: '2.0.0' },
    '@s/b': { version: '1.0.0', optionalDependencies: any(['c']) },
    '@s/b/node_modules/c': { version: '1.0.0', peerDependencies: any(['bad']) },
    '@s/b/node_modules/bad': needs(),
  };
  const { reports } = await auditLock(lockfile(installed, needs('a', '@s/b')));
  expect(reports.flatMap(({ paths }) => paths ?? [])).toEqual([['@s/b@1.0.0', 'c@1.0.0', 'bad@1.0.0']]);
});

it('never joins the halves of chains from two manifests', async () => {
  const locks = {
    one: lockfile({ a: needs('shared'), shared: needs() }, needs('a')),
    two: lockfile({ b: needs('shared'), shared: needs('bad'), bad: needs() }, needs('b')),
  };
  const manifests = ['one', 'two', 'two'].map((name, index) => ({
    path: `${index}/package-lock.json`,
    content: jsonText(locks[name]),
  }));
  expect(chains(await runAudit({ manifests }, tableSources({ advisories })))).toEqual(['b shared bad']);
});

it('starts at workspaces of any shape, and survives links that lead nowhere', async () => {
  const installed = { ui: { link: true, resolved: 'packages/ui' }, self: { link: true, resolved: '' }, bad: needs() };
  const folders = { 'packages/ui': needs('a', 'self'), 'packages/ui/node_modules/a': needs('bad', 'self', 'ui') };
  const result = await auditLock(lockfile(installed, { workspaces: { packages: ['packages/*'] } }, folders));
  expect(chains(result)).toEqual(['a bad']);
});

it('takes what nothing requires as the roots of a version 1 lockfile', async () => {
  const a = { ...requires('b'), dependencies: { b: { ...requires('bad'), bundled: true } } };
  const result = await auditLock({ lockfileVersion: 1, dependencies: { a, bad: requires() } });
  expect(chains(result)).toEqual(['a b bad']);
  expect(fieldOf(result, 'direct')).toEqual({ a: true, b: false, bad: null });
  expect(fieldOf(result, 'bundled')).toEqual({ b: true });
});

it('marks a bundled package, and counts its findings', async () => {
  const installed = { a: needs('bad'), 'a/node_modules/bad': { version: '1.0.0', inBundle: true } };
  const result = await auditLock(lockfile(installed, needs('a')));
  expect(result).toMatchObject({ highCount: 1, reports: [{}, { bundled: true, paths: [['a@1.0.0', 'bad@1.0.0']] }] });
});

it('repeats no package in a graph where everything requires everything', async () => {
  const names = ['bad', ...Array.from({ length: 150 }, (_, index) => `p${index}`)];
  const installed = Object.fromEntries(names.map((name) => [name, needs(...names)]));
  expect(chains(await auditLock(lockfile(installed, needs('p0'))))).toEqual(['p0 bad', 'p0 p1 bad', 'p0 p2 bad']);
});

it('keeps the finding but gives no chain at the end of a contrived depth', async () => {
  const links = Array.from({ length: 5000 }, (_, index) => [`p${index}`, needs(`p${index + 1}`)]);
  const result = await auditLock(
    lockfile({ ...Object.fromEntries(links), p5000: needs('bad'), bad: needs() }, needs('p0')),
  );
  expect([result.highCount, chains(result)]).toEqual([1, []]);
});

it('keeps hashes and the graph in an inventory that was stored', async () => {
  const lock = lockfile({ a: { ...needs('bad'), integrity: 'sha512-AAAA' }, bad: needs() }, needs('a'));
  const stored = JSON.parse(JSON.stringify(await inventoryOf(lock)));
  expect(stored.packages[0].integrity).toBe('sha512-AAAA');
  expect(requirementsOf(stored)).toEqual([[1], []]);
  expect(chains(await auditInventory(stored, tableSources({ advisories })))).toEqual(['a bad']);
});

it('claims no graph for a shrinkwrap that records none', async () => {
  expect(requirementsOf(await inventoryOf({ dependencies: { a: { version: '1.0.0' } } }))).toEqual([null]);
});
