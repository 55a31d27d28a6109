import { mkdirSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { startGitServer } from '../support/git-server.js';
import { startLoopbackServer } from '../support/loopback-server.js';
import { createProject, npmLock, upload } from '../support/project-fixtures.js';
import { eventually } from '../support/service.js';
import { scratchFolder } from '../support/storage.js';
import { useDashboard } from './support/dashboard.js';

const dashboard = useDashboard(async () => ({ OUTBOUND_ALLOW_CIDRS: '127.0.0.1/32' }));
let git;
beforeAll(async () => {
  git = await startGitServer();
  for (const branch of ['main', 'next', 'release']) git.commit({ 'package-lock.json': npmLock('1.0.0') }, { branch });
});
afterAll(() => git?.close());

const button = (name, page = dashboard.page) => page.getByRole('button', { name, exact: true });
const see = (text, page = dashboard.page) => page.getByText(text).first().waitFor();
const file = (name, text) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });
const named = async (name) => (await dashboard.service.admin.get(`/api/projects?name=${name}`)).body.items;
const storedPaths = async ({ id }) =>
  (await dashboard.service.admin.get(`/api/projects/${id}/manifest`)).body.files.map(({ path }) => path).sort();

/** Makes the page read its data again, as it does when its tab is shown, until `check` passes. */
const afterRefresh = (check) =>
  eventually(async () => {
    await dashboard.page.evaluate(`for (const value of ['hidden', 'visible']) {
      Object.defineProperty(document, 'visibilityState', { value, configurable: true });
      dispatchEvent(new Event('visibilitychange'));
    }`);
    await check();
  });

function folderWithLock(name, version) {
  const folder = join(scratchFolder(), name);
  mkdirSync(folder);
  writeFileSync(join(folder, 'package-lock.json'), npmLock(version));
  return folder;
}

async function fillNewProject(name) {
  await button('New project').click();
  await dashboard.page.getByLabel('Project name').fill(name);
  await dashboard.page.getByLabel('Repository URL').fill(git.url);
}

it("keeps another session's changes when an older tab saves", async () => {
  const exclude = [{ path: 'old', reason: 'unused' }];
  const project = await createProject(dashboard.service, { manifest: upload('1.0.0'), schedule: 'daily', exclude });
  const page = await dashboard.open(`/projects/${project.id}?view=settings`);
  await page.getByLabel('Target framework').fill('net8.0');
  const other = await dashboard.openSession(`/projects/${project.id}?view=settings`);
  await other.getByLabel('Project name').fill('renamed');
  await other.getByLabel('Scan again').selectOption('weekly');
  await other.getByLabel('Licence policy').selectOption('blocklist');
  await other.getByLabel('Licences').fill('MIT');
  await other.keyboard.press('Enter');
  await see('Settings saved', other);
  await button('Remove old', other).click();
  await see('Exclude removed', other);

  await button('Save settings').click();
  await see('Settings saved');
  const [saved] = (await dashboard.service.admin.get('/api/activity')).body.items;
  expect(saved.details.fields).toEqual(['targetFramework']);
  await page.getByLabel('Path or glob').fill('new');
  await page.getByLabel('Reason').fill('never installed');
  await page.keyboard.press('Enter');
  await button('Remove new').waitFor();
  expect(await project.read()).toMatchObject({
    name: 'renamed',
    schedule: 'weekly',
    targetFramework: 'net8.0',
    licensePolicy: { licenses: ['MIT'] },
    exclude: [{ path: 'new' }],
  });
  expect(await page.getByLabel('Project name').inputValue()).toBe('renamed');
});

it('refuses a framework, a blocklist and a name beside their fields', async () => {
  [400, 409].forEach(dashboard.expectStatus);
  const taken = await createProject(dashboard.service);
  const page = await dashboard.open(`/projects/${(await createProject(dashboard.service)).id}?view=settings`);
  async function expectRefusal(label, value, message, corrected) {
    await page.getByLabel(label).fill(value);
    await page.keyboard.press('Enter');
    await see(message);
    expect(await page.getByLabel(label).getAttribute('aria-invalid')).toBe('true');
    await page.getByLabel(label).fill(corrected);
  }
  await expectRefusal('Target framework', 'banana', 'Target framework must be a .NET framework', '');
  await page.getByLabel('Licence policy').selectOption('blocklist');
  await expectRefusal('Licences', ' , ', 'Name at least one licence', 'MIT');
  await expectRefusal('Project name', taken.name, 'already exists', 'free');
});

it('creates nothing after Cancel, and one project after a lost answer', async () => {
  const page = await dashboard.open('/projects');
  const release = await dashboard.holdAnswer('**/api/projects');
  await fillNewProject('cancelled');
  await button('Create and scan').click();
  await eventually(async () => expect(await named('cancelled')).toHaveLength(1));
  const scans = [];
  page.on('request', (request) => request.url().endsWith('/scan') && scans.push(request));
  await button('Cancel').click();
  await page.getByRole('link', { name: 'Quick audit' }).click();
  release();
  await eventually(async () => expect(await named('cancelled')).toEqual([]));
  expect([new URL(page.url()).pathname, scans]).toEqual(['/audit', []]);

  await page.goBack();
  await dashboard.loseAnswer('**/api/projects');
  await fillNewProject('once');
  await button('Create and scan').click();
  await see('safe to try again');
  await button('Create and scan').click();
  await page.waitForURL(`/projects/${(await named('once'))[0].id}`);
});

it('starts one scan for a double click, and one for a lost answer', async () => {
  const project = await createProject(dashboard.service, { manifest: upload('1.0.0') });
  await dashboard.open(`/projects/${project.id}?view=scans`);
  await button('Scan now').dblclick();
  await see(/main scanned/);
  expect(await project.scans()).toHaveLength(1);

  await dashboard.loseAnswer('**/scan');
  await button('Scan now').click();
  await see('safe to try again');
  await Promise.all([dashboard.page.waitForResponse('**/scan'), button('Scan now').click()]);
  await see('2 in all');
  expect(await project.scans()).toHaveLength(2);
});

it('says why a scan of an outdated upload left the report as it was', async () => {
  const project = await createProject(dashboard.service, { manifest: upload('2.0.0') });
  await project.scan(upload('1.0.0'));
  await dashboard.open(`/projects/${project.id}`);
  await button('Scan now').click();
  await see('The upload is older than the files');
});

it('shows the end of an ignore in UTC, as every expiry is shown', async () => {
  const ignore = "{ id: GHSA-p6mc-m468-83gw, reason: unused, expires: '2099-03-31' }";
  const manifests = [
    { path: 'package.json', content: '{ "dependencies": { "lodash": "4.17.4" } }' },
    { path: '.service.yml', content: `policy:\n  ignore: [${ignore}]\n` },
  ];
  const project = await createProject(dashboard.service, { manifest: { manifests } });
  await project.scan();
  const page = await dashboard.openSession(`/projects/${project.id}?tab=policy`, undefined, {
    timezoneId: 'Asia/Tokyo',
  });
  await see(/Mar 31, 2099,\s11:59\sPM UTC/, page);
});

it('keeps the lockfiles of several folders, and text that was only pasted', async () => {
  const page = await dashboard.open('/projects');
  await fillNewProject('folders');
  await page.getByLabel(/Upload files/).check();
  await page.getByLabel('Project folder').setInputFiles(folderWithLock('web', '1.0.0'));
  await button('Remove package-lock.json').waitFor();
  await page.getByLabel('Project folder').setInputFiles(folderWithLock('api', '1.1.0'));
  await button('Remove api/package-lock.json').waitFor();
  await page.getByLabel('Project folder').setInputFiles(folderWithLock('web', '1.2.0'));
  await button('Keep both').click();
  await button('Paste text').click();
  await page.getByLabel('File contents').fill(npmLock('1.3.0'));
  await button('Create and scan').click();
  await see('4 packages');
  expect(await storedPaths((await named('folders'))[0])).toEqual([
    'api/package-lock.json',
    'package-lock.json',
    'web-2/package-lock.json',
    'web/package-lock.json',
  ]);
});

it('replaces and removes stored files alone, and then shows the new report', async () => {
  const manifests = ['a', 'b', 'c'].map((name, at) => ({
    path: `${name}/package-lock.json`,
    content: npmLock(`1.${at}.0`),
  }));
  const project = await createProject(dashboard.service, { manifest: { manifests } });
  const { scan } = (await project.scan()).body;
  const page = await dashboard.open(`/projects/${project.id}?scan=${scan.id}&view=settings`);
  await button('Upload files').click();
  await button('Remove stored c/package-lock.json').waitFor();
  await page.getByLabel('Project folder').setInputFiles(folderWithLock('c', '9.0.0'));
  await see('This replaces the stored c/package-lock.json');
  await button('Remove all').click();
  await button('Remove stored a/package-lock.json').click();
  const [chooser] = await Promise.all([
    page.waitForEvent('filechooser'),
    button('Replace stored b/package-lock.json').click(),
  ]);
  await chooser.setFiles(file('package-lock.json', npmLock('7.0.0')));
  await see('Will be replaced');
  await dashboard.expectAccessible();
  await button('Upload and scan').click();
  await see('in 2 packages');
  await page.getByRole('tab', { name: /All packages/ }).click();
  await see('7.0.0');
  await see('1.2.0');
  expect(await storedPaths(project)).toEqual(['b/package-lock.json', 'c/package-lock.json']);
});

it('follows a scan in the list, and keeps its filters on the way back', async () => {
  const project = await createProject(dashboard.service, { name: 'listed', manifest: upload('1.0.0') });
  const page = await dashboard.open('/projects?q=listed&state=unscanned');
  const row = page.getByRole('row').filter({ hasText: 'listed' });
  await row.getByText('Never').waitFor();
  await project.scan();
  await afterRefresh(async () => expect(await row.count()).toBe(0));
  await page.getByLabel('State').selectOption('');
  await row.locator('time').waitFor();
  await row.getByRole('link').click();
  await page.getByRole('main').getByRole('link', { name: 'Projects' }).click();
  await page.waitForURL('/projects?q=listed');
  await see(/^1 project$/);
});

it('scans a corrected address while a fetch hangs, and a changed branch after Default ref was set', async () => {
  const silent = await startLoopbackServer(() => {});
  try {
    const repository = { url: `${silent.url}/repo.git` };
    const project = await createProject(dashboard.service, { repository, defaultRef: 'next' });
    const page = await dashboard.open(`/projects/${project.id}?view=settings`);
    await button('Scan now').click();
    await see('Scanning next');
    await eventually(() => expect(silent.requests).not.toEqual([]));
    await dashboard.service.admin.patch(project.path, { repository: { url: git.url } });
    await button('Scan now').click();
    await see(/next @ \w+ scanned/);
    expect(await page.getByText('Scanning next').count()).toBe(0);

    await button('Change the repository').click();
    await page.getByRole('dialog').getByLabel('Branch').fill('release');
    await page.keyboard.press('Enter');
    await see(/release @ \w+ scanned/);
    expect(await page.getByLabel('Default ref').inputValue()).toBe('release');
  } finally {
    await silent.close();
  }
});

it('shows no failure or next scan once unlinked, and no project once it is deleted', async () => {
  dashboard.expectStatus(404);
  const repository = { url: git.url, branch: 'gone' };
  const project = await createProject(dashboard.service, { repository, schedule: 'daily' });
  await project.scan();
  const page = await dashboard.open(`/projects/${project.id}?view=settings`);
  await see('The scan failed');
  await button('Unlink').click();
  await page.getByRole('dialog').getByRole('button', { name: 'Unlink' }).click();
  await see('No source');
  expect(await page.getByText(/The scan failed|· next/).count()).toBe(0);

  await page.getByRole('main').getByRole('link', { name: 'Projects' }).click();
  await page.getByRole('link', { name: project.name, exact: true }).click();
  await page.getByRole('tab', { name: 'Settings' }).click();
  await button('Delete project').click();
  await button('Delete').click();
  await page.waitForURL('/projects');
  await page.evaluate('history.go(-2)');
  await see('Not found');
  expect(await page.getByRole('heading', { level: 1 }).textContent()).toBe('Project');
});

it("drops a Quick audit's error with its file, and names the SBOM after the folder", async () => {
  dashboard.expectStatus(400);
  const page = await dashboard.open('/audit');
  await page.getByLabel('Manifest files').setInputFiles(file('package.json', '{ broken'));
  await button('Remove package.json').waitFor();
  await button('Run audit').click();
  const error = page.getByRole('alert').getByText('package.json');
  await error.waitFor();
  await button('Remove package.json').click();
  await error.waitFor({ state: 'detached' });

  await page.getByLabel('Project folder').setInputFiles(folderWithLock('shop', '1.0.0'));
  await button('Remove package-lock.json').waitFor();
  await page.getByLabel('Target framework').fill('net8.0');
  await page.keyboard.press('Enter');
  await button('SBOM').click();
  const [saved] = await Promise.all([page.waitForEvent('download'), button('Download').click()]);
  const { metadata } = JSON.parse(await readFile(await saved.path(), 'utf8'));
  expect([saved.suggestedFilename(), metadata.component.name]).toEqual(['shop.cdx.json', 'shop']);
  await button('Change files').click();
  expect(await page.getByLabel('Target framework').inputValue()).toBe('net8.0');

  await button('Remove all').click();
  await button('Paste text').click();
  await page.getByLabel('File contents').fill('{ "name": "till", "dependencies": { "left-pad": "1.0.0" } }');
  await button('Run audit').click();
  await button('SBOM').click();
  expect(await page.getByRole('dialog').getByLabel('Name').inputValue()).toBe('till');
});
