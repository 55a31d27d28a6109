import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startFakeNpmRegistry } from '../support/fake-npm-registry.js';
import { osvRecord, writeOsvExport } from '../support/osv-export.js';

const built = (name) => fileURLToPath(new URL(`../../dist/src/cli/${name}`, import.meta.url));
const VECTOR = { type: 'CVSS_V3', score: 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H' };
const components = [{ type: 'library', name: 'left-pad', version: '1.0.1', purl: 'pkg:npm/left-pad@1.0.1' }];
const FILES = {
  'package.json': JSON.stringify({ dependencies: { 'left-pad': '1.0.0', lodahs: '1.0.0' } }),
  'packages.config': '<packages><package id="Old.Json" version="1.0.0" /></packages>',
  'bom.cdx.json': JSON.stringify({ bomFormat: 'CycloneDX', specVersion: '1.5', components }),
};

let folder, tree, registry, env;
const run = (entry, words, cache) =>
  new Promise((resolve) => {
    const options = { cwd: tree, env: { ...env, LOCKWARDEN_CACHE_DIR: join(folder, cache) } };
    execFile(process.execPath, [built(entry), ...words], options, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout: stdout.replace(/"syncedAt":"[^"]+"/g, '"syncedAt":0'), stderr }),
    );
  });

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), 'lockwarden-bundle-'));
  tree = mkdtempSync(join(folder, 'tree-'));
  for (const [name, content] of Object.entries(FILES)) writeFileSync(join(tree, name), content);
  registry = await startFakeNpmRegistry(() => ({ versions: { '1.0.0': { license: 'ISC' }, '1.0.1': {} } }));
  const records = [
    osvRecord({ id: 'GHSA-pad', severity: [VECTOR] }),
    osvRecord({ id: 'GHSA-json', ecosystem: 'nuget', name: 'Old.Json' }),
  ];
  env = {
    OFFLINE: 'true',
    OSV_URL: await writeOsvExport(join(folder, 'osv'), records),
    NPM_REGISTRY_URL: registry.url,
  };
});
afterAll(async () => {
  await registry.close();
  rmSync(folder, { recursive: true });
});

test('is built as a bundle without Nest or the ORM', () => {
  const notices = readFileSync(built('bundle/LICENSES.txt'), 'utf8');
  expect(notices).toMatch(/^semver \d/m);
  expect(notices).not.toMatch(/@nestjs|@mikro-orm/);
});

test('parallel first runs sync once, and report what the modules do', async () => {
  const words = ['scan', '--format', 'json'];
  const runs = await Promise.all([1, 2, 3].map(() => run('launcher.cjs', words, 'shared')));
  const expected = await run('main.js', words, 'own');
  expect(expected.status).toBe(1);
  expect(expected.stdout).toMatch(/GHSA-json/);
  expect(JSON.parse(expected.stdout).typosquatWarnings).toMatchObject([{ similarTo: 'lodash' }]);
  for (const each of runs) expect(each).toMatchObject({ status: 1, stdout: expected.stdout });
  expect(runs.filter(({ stderr }) => stderr.includes('npm advisories: 1 record'))).toHaveLength(1);
});

test.each([
  ['scan bom.cdx.json --format sarif', 1, /GHSA-pad/],
  ['sbom packages.config', 0, /pkg:nuget\/Old.Json@1.0.0/],
  ['scan --help', 0, /--fail-on/],
  ['scan nowhere', 2, /^lockwarden: nowhere does not exist.\n$/],
  ['--version', 0, /^\d+\.\d+\.\d+/],
  ['--help', 0, /^Usage: lockwarden/],
  ['help sbom', 0, /--require-complete/],
  ['advisories import -h', 0, /--into[^]*Examples:/],
  ['', 2, /^Usage: lockwarden/],
  ['admin', 2, /reset-password/],
  ['scna', 2, /unknown command 'scna'/],
  ['restore', 2, /missing required argument 'file'/],
  ['scan . other', 2, /too many arguments/],
  ['scan ""', 2, /an argument is empty/],
  ['scan --version', 2, /unknown option '--version'/],
  ['scan --format', 2, /argument missing/],
  ['scan --format xml', 2, /--format must be one of table, json/],
  ['scan --fail-on low --fail-on critical', 2, /--fail-on is given twice/],
  ['scan --exclude --fail-on=low', 2, /--exclude needs a value/],
  ['scan --exclude=-old -f JSON', 1, /^\{.*GHSA-pad/],
  ['scan --allow-incomplete=no', 2, /unknown option/],
])('runs %s', async (line, status, output) => {
  const words = (line.match(/\S+/g) ?? []).map((word) => word.replace('""', ''));
  const result = await run('launcher.cjs', words, 'shared');
  expect([result.status, result.stdout || result.stderr]).toEqual([status, expect.stringMatching(output)]);
});
