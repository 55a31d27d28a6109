import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { runCli } from '../support/cli.js';
import { jsonText, lockfile } from '../support/core-audit.js';
import { MIXED_PACKAGES, outcomeOf, writeMixedTree } from '../support/mixed-tree.js';
import { osvRecord, startOsvFake } from '../support/osv-export.js';
import { createProject, npmLock, nugetLock, upload } from '../support/project-fixtures.js';
import { eventually } from '../support/service.js';
import { scratchFolder } from '../support/storage.js';
import { MARKUP, useDashboard } from './support/dashboard.js';

const RECORDS = [
  osvRecord({ id: 'GHSA-npm', name: 'left-pad', fixed: '2.0.0', summary: MARKUP }),
  osvRecord({ id: 'GHSA-net', ecosystem: 'nuget', name: 'Acme.Json', fixed: '2.0.0', label: 'CRITICAL' }),
];
let osv, folder;
const dashboard = useDashboard(async () => {
  osv = await startOsvFake(RECORDS);
  return { OSV_URL: osv.url, ADVISORY_SYNC_SECONDS: '2' };
});

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'lockwarden-upload-'));
  const { anonymous } = dashboard.service;
  await eventually(async () => expect((await anonymous.get('/api/health')).body.advisories.source).toBe('osv'));
});
afterAll(() => Promise.all([osv?.close(), folder && rm(folder, { recursive: true })]));

const button = (name) => dashboard.page.getByRole('button', { name, exact: typeof name === 'string' });
const see = (text) => dashboard.page.getByText(text).first().waitFor();
const choose = (name, text) =>
  dashboard.page
    .getByLabel('Manifest files')
    .setInputFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });

async function downloadSbom() {
  await button('SBOM').click();
  const [saved] = await Promise.all([dashboard.page.waitForEvent('download'), button('Download').click()]);
  return JSON.parse(await readFile(await saved.path(), 'utf8'));
}

it('goes from an upload through its scan to triage and the fix, with markup shown as text', async () => {
  const page = await dashboard.open('/projects');
  await button('New project').click();
  await page.getByLabel('Project name').fill(MARKUP);
  await page.getByLabel(/Upload files/).check();
  await choose('package-lock.json', npmLock('1.0.0'));
  await button('Remove package-lock.json').waitFor();
  await dashboard.expectAccessible();
  await button('Create and scan').click();

  await see('1 vulnerability in 1 of 1 package');
  expect(await page.getByRole('heading', { level: 1 }).textContent()).toBe(MARKUP);
  await button(/left-pad 1\.0\.0.*Move to 2\.0\.0/).click();
  await button('Triage GHSA-npm').click();
  await page.getByLabel(/Accepted risk/).check();
  await page.getByLabel('Reason').fill('Never called');
  await button('Save decision').click();
  const listed = page.getByRole('list', { name: 'Vulnerabilities of left-pad' });
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await listed.getByText('Never called').waitFor();
  expect(await listed.textContent()).toContain(MARKUP);
  await dashboard.expectAccessible();
  const { items } = (await dashboard.service.admin.get('/api/vulnerabilities?state=suppressed')).body;
  expect(items).toMatchObject([
    { projectName: MARKUP, triage: { state: 'accepted_risk', reason: 'Never called', package: 'left-pad' } },
  ]);
  await see('1 suppressed');
  await page.getByRole('img', { name: 'Grade A' }).first().waitFor();
  await button('Triage GHSA-npm').click();
  await button('Remove this project’s own decision').click();
  await see('1 vulnerability in 1 of 1 package');

  await button('Upload files').click();
  await choose('package-lock.json', npmLock('2.0.0'));
  await button('Remove package-lock.json').waitFor();
  await button('Upload and scan').click();
  await see('0 new, 1 fixed');
  expect((await downloadSbom()).components).toMatchObject([{ purl: 'pkg:npm/left-pad@2.0.0' }]);
});

it("shows a project's state under an advisory that came after its scan", async () => {
  const manifest = { filename: 'package-lock.json', content: jsonText(lockfile({ late: { version: '1.0.0' } })) };
  const project = await createProject(dashboard.service, { name: 'watched', manifest });
  await project.scan();
  await osv.publish([...RECORDS, osvRecord({ id: 'GHSA-late', name: 'late', label: 'CRITICAL' })]);
  await eventually(async () => expect((await project.read()).current).toMatchObject({ grade: 'C', complete: true }));

  const page = await dashboard.open('/projects?q=watched');
  const row = page.getByRole('row').filter({ hasText: 'watched' });
  await row.getByRole('img', { name: 'Grade C' }).waitFor();
  expect(await row.textContent()).toMatch(/1 critical.*Failed/);
  await page.getByRole('link', { name: 'watched' }).click();
  await see('1 vulnerability in 1 package');
  await see('Scan the project again, because this report is out of date.');
  expect(await page.getByText(/No known vulnerabilities|Passed/).count()).toBe(0);
  await dashboard.expectAccessible();
});

it('saves settings, and deletes a project', async () => {
  const project = await createProject(dashboard.service, { manifest: upload('1.0.0') });
  const page = await dashboard.open(`/projects/${project.id}?view=settings`);
  await page.getByLabel('Licence policy').selectOption('blocklist');
  await page.getByLabel('Licences').fill('GPL-3.0-only, MIT');
  await button('Save settings').click();
  await see('Settings saved');
  expect((await project.read()).licensePolicy).toEqual({ mode: 'blocklist', licenses: ['GPL-3.0-only', 'MIT'] });

  await page.getByLabel('Path or glob').fill('test/fixtures');
  await page.getByLabel('Reason').fill('never installed');
  await button('Add exclude').click();
  await see('Exclude added');
  expect((await project.read()).exclude).toEqual([{ path: 'test/fixtures', reason: 'never installed' }]);
  await dashboard.expectAccessible();

  await button('Delete project').click();
  await button('Delete').click();
  await page.waitForURL('/projects');
  expect((await dashboard.service.admin.get(project.path)).status).toBe(404);
});

it("audits a folder's manifests in any encoding, and filters 1,600 packages", async () => {
  const many = Object.fromEntries(Array.from({ length: 1598 }, (_, n) => [`filler-${n}`, { version: '1.0.0' }]));
  const files = {
    'web/package-lock.json': `\ufeff${jsonText(lockfile({ ...many, 'left-pad': { version: '1.0.0' } }))}`,
    'web/node_modules/x/package.json': '{}',
    'api/packages.lock.json': Buffer.from(`\ufeff${nugetLock('1.0.0')}`, 'utf16le'),
    '.service.yml': Buffer.from('\ufeffpolicy:\r\n  maxSeverity: critical\r\n', 'utf16le').swap16(),
    'README.md': 'Not a manifest',
  };
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content);
  }
  const page = await dashboard.open('/audit');
  await page.getByLabel('Project folder').setInputFiles(folder);
  await see('3 files');
  await button('Run audit').click();
  await see('2 vulnerabilities in 2 of 1,600 packages');
  await page.getByRole('tab', { name: /Policy/ }).click();
  await see('The policy failed with 1 violation');

  await page.getByRole('tab', { name: /All packages/ }).click();
  const rows = page.getByRole('list', { name: 'Packages' }).getByRole('listitem');
  await button(/Acme\.Json/).waitFor();
  expect(await rows.count()).toBeLessThan(50);
  await page.evaluate('scrollTo(0, document.body.scrollHeight)');
  await button(/filler-999 /).waitFor();
  await page.getByLabel('Filter packages').fill('ghsa-npm');
  await see('1 of 1,600 packages');
  await button(/left-pad/).waitFor();
  expect([await rows.count(), new URL(page.url()).search]).toEqual([1, '?tab=packages&q=ghsa-npm']);
});

it('finds in a picked folder of every format what the command finds there', async () => {
  const cwd = writeMixedTree();
  const { url, admin } = dashboard.service;
  const { key } = (await admin.post('/api/api-keys', { name: 'ci', scopes: ['audit.run'] })).body;
  const { stdout } = await runCli(['scan', '-f', 'json'], {
    cwd,
    env: { LOCKWARDEN_URL: url, LOCKWARDEN_API_KEY: key },
  });

  const page = await dashboard.open('/audit');
  await page.getByLabel('Project folder').setInputFiles(cwd);
  await see('11 files');
  const [answer] = await Promise.all([page.waitForResponse('**/api/audit'), button('Run audit').click()]);
  const picked = outcomeOf(await answer.json());
  expect(picked).toEqual(outcomeOf(JSON.parse(stdout)));
  expect(picked).toMatchObject({ packages: MIXED_PACKAGES, excluded: ['test/fixtures'] });
  await see('1 vulnerability in 1 of 8 packages');
});

it('reads the SBOM of a picked folder whose source files declare nothing', async () => {
  const root = scratchFolder();
  const components = [{ type: 'library', name: 'left-pad', version: '1.0.0', purl: 'pkg:npm/left-pad@1.0.0' }];
  await writeFile(join(root, 'bom.json'), jsonText({ bomFormat: 'CycloneDX', specVersion: '1.6', components }));
  await writeFile(join(root, 'Program.cs'), 'Console.WriteLine();');
  const page = await dashboard.open('/audit');
  await page.getByLabel('Project folder').setInputFiles(root);
  await button('Remove bom.json').waitFor();
  const [answer] = await Promise.all([page.waitForResponse('**/api/audit'), button('Run audit').click()]);
  expect((await answer.json()).reports).toMatchObject([{ id: 'left-pad' }]);
  await see('1 vulnerability in 1 of 1 package');
});

it('keeps files that were refused, and never calls an incomplete audit clean', async () => {
  dashboard.expectStatus(400);
  const page = await dashboard.open('/audit');
  const dataTransfer = await page.evaluateHandle(`{
    const transfer = new DataTransfer();
    transfer.items.add(new File(['{ broken'], 'package.json'));
    transfer;
  }`);
  await page.getByRole('group', { name: 'Add files' }).dispatchEvent('drop', { dataTransfer });
  await button('Remove package.json').waitFor();
  await button('Run audit').click();
  await page.getByRole('alert').getByText('package.json').waitFor();
  expect(await button('Remove package.json').count()).toBe(1);

  await button('Paste text').click();
  await page.getByLabel('File contents').fill(jsonText({ dependencies: { 'left-pad': '2.0.0', ranged: '^1.0.0' } }));
  expect(await page.getByLabel('File name').inputValue()).toBe('package.json');
  await button('Add file').click();
  await button('Run audit').click();
  await see('Incomplete: vulnerabilities may be missing');
  await see('1 dependency not checked');
  await see('None found, but the check is incomplete');
  expect(await page.locator('main [data-tone=success]').count()).toBe(0);
  expect((await downloadSbom()).components).toContainEqual(expect.objectContaining({ purl: 'pkg:npm/left-pad@2.0.0' }));
});
