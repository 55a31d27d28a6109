import { readFile } from 'node:fs/promises';
import { osvRecord, startOsvFake } from '../support/osv-export.js';
import { bodyOf, createOrganization, PASSWORD, withRole } from '../support/people.js';
import { eventually } from '../support/service.js';
import { WatchedProject } from '../support/watched-project.js';
import { MARKUP, useDashboard } from './support/dashboard.js';

const RECORDS = [
  osvRecord({
    id: 'GHSA-crit',
    name: 'alpha',
    fixed: '2.0.0',
    label: 'CRITICAL',
    aliases: ['CVE-2020-0001'],
    summary: MARKUP,
    details: `## Impact\n\n${MARKUP}\n\n[script](javascript:alert(1)) ![picture](http://127.0.0.1:1/a.png)`,
    references: [{ type: 'WEB', url: 'javascript:alert(2)' }],
  }),
  osvRecord({ id: 'GHSA-high', name: 'alpha', fixed: '1.5.0' }),
  osvRecord({ id: 'GHSA-low', name: 'beta', label: 'LOW' }),
];
let feeds, project;

const dashboard = useDashboard(async () => {
  feeds = await startOsvFake(RECORDS);
  return { OSV_URL: feeds.url };
});

const expectIds = (table, ids) =>
  eventually(async () =>
    expect(
      await dashboard.page.getByRole('table', { name: table }).getByRole('link', { name: /^GHSA/ }).allTextContents(),
    ).toEqual(ids),
  );

beforeAll(async () => {
  const { admin } = dashboard.service;
  await eventually(async () => expect((await admin.get('/api/health')).body.advisories.source).toBe('osv'));
  project = await WatchedProject.create(admin, { alpha: '1.0.0', beta: '1.0.0' });
  await dashboard.service.sql(
    `update project_finding set first_seen_at = first_seen_at - interval '72 hours' where key = 'beta'`,
  );
});
afterAll(() => feeds.close());

test('the overview leads to a filtered list, which is exported', async () => {
  const page = await dashboard.open('/');
  await expectIds('Fix these first', ['GHSA-crit', 'GHSA-low']);
  const chart = page.getByRole('slider', { name: 'Open vulnerabilities by day' });
  expect(await chart.getAttribute('aria-valuetext')).toMatch(/Critical 1, High 1, Moderate 0, Low 1$/);
  await chart.press('Home');
  expect(await chart.getAttribute('aria-valuetext')).toMatch(/Critical 0, High 0, Moderate 0, Low 1$/);
  await dashboard.expectAccessible();

  await page.getByRole('link', { name: 'High 1', exact: true }).click();
  await expectIds('Vulnerabilities', ['GHSA-high']);
  await page.getByLabel('Severity').selectOption('');
  await page.getByRole('searchbox').fill('beta');
  await expectIds('Vulnerabilities', ['GHSA-low']);
  expect(new URL(page.url()).search).toBe('?q=beta');

  const [file] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: 'Export CSV' }).click(),
  ]);
  expect([...new Set((await readFile(await file.path(), 'utf8')).match(/GHSA-\w+/g))]).toEqual(['GHSA-low']);
});

test("a publisher's markup stays text, and a decision keeps its reason and expiry", async () => {
  const page = await dashboard.open('/vulnerabilities/GHSA-crit');
  await page.getByRole('heading', { name: 'Impact' }).waitFor();
  expect(await page.getByText(MARKUP).count()).toBe(2);
  expect(await page.locator('main img, main a[href^="javascript"]').count()).toBe(0);

  await page.getByRole('button', { name: /^Triage/ }).click();
  await page.getByRole('radio', { name: /Accepted risk/ }).check();
  await page.getByLabel('Reason').fill('Never called');
  await page.getByLabel('Expires').fill('2999-06-30');
  await page.getByRole('button', { name: 'Save decision' }).click();
  await page.getByRole('cell', { name: /Never called.*until Jun 30, 2999, 11:59.PM UTC/ }).waitFor();
  expect(await project.findings('state=suppressed')).toMatchObject([
    { id: 'GHSA-crit', triage: { projectId: project.id, expiresAt: '2999-06-30T23:59:59.000Z' } },
  ]);
});

test('a viewer is offered no triage', async () => {
  const { user } = await withRole(dashboard.service, 'viewer');
  const page = await dashboard.open('/vulnerabilities?severity=low', { email: user.email, password: PASSWORD });
  await expectIds('Vulnerabilities', ['GHSA-low']);
  expect(await page.getByRole('button', { name: /^Triage/ }).count()).toBe(0);
});

test('an empty list is called clean only once every project is scanned', async () => {
  const { email, key } = await createOrganization(dashboard.service);
  const page = await dashboard.open('/', { email, password: PASSWORD });
  await page.getByText('Nothing is being watched yet').waitFor();

  await WatchedProject.create(key, { alpha: '2.0.0' });
  const unscanned = await WatchedProject.create(key);
  await page.reload();
  await page.getByText('Projects never scanned: 1.').waitFor();
  await page.getByText('This is not a clean result.').waitFor();

  await unscanned.install({ alpha: '2.0.0' });
  await page.reload();
  await page.getByText('No open vulnerabilities').waitFor();
});

/** A new organization with two projects that have GHSA-crit, and that advisory's page. */
async function twoProjects() {
  const { email, key } = await createOrganization(dashboard.service);
  const [mine, other] = [
    await WatchedProject.create(key, { alpha: '1.5.0' }),
    await WatchedProject.create(key, { alpha: '1.5.0' }),
  ];
  await key.patch(`/api/projects/${mine.id}`, { name: 'Mine' });
  await key.patch(`/api/projects/${other.id}`, { name: 'Other' });
  const decide = async (body) =>
    bodyOf(
      await key.put('/api/vulnerabilities/GHSA-crit/triage', { state: 'accepted_risk', reason: 'Unused', ...body }),
    );
  return { mine, other, decide, account: { email, password: PASSWORD } };
}

const DETAILS = '/vulnerabilities/GHSA-crit';
const click = (page, name) => page.getByRole('button', { name }).click();
const triageOf = async (watched) => (await watched.findings('state=unfixed'))[0].triage;

async function save(page) {
  await click(page, 'Save decision');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

/** The page hears of no change until the result is called, which saves its dialog. */
async function keepUnaware(page) {
  let release;
  const saved = new Promise((resolve) => (release = resolve));
  await page.route(`**/api${DETAILS}`, (route) => saved.then(() => route.fallback()));
  return () => save(page).then(release);
}

test("a decision for every project replaces the row's own, and names the findings that keep theirs", async () => {
  const { mine, other, decide, account } = await twoProjects();
  for (const { id } of [mine, other]) await decide({ projectId: id, package: 'alpha' });
  const page = await dashboard.open(DETAILS, account);
  await click(page, 'Triage GHSA-crit in Mine');
  await page.getByRole('radio', { name: /^Confirmed/ }).check();
  await page.getByLabel('Applies to').selectOption('all');
  await page.getByText('Saving replaces this project’s own decision').waitFor();
  await page.getByText('alpha in Other').waitFor();
  await page.getByLabel('Reason').fill('It is reachable');
  await dashboard.expectAccessible();

  await dashboard.loseAnswer('**/triage');
  await click(page, 'Save decision');
  await page.getByText('It is safe to try again').waitFor();
  await save(page);
  await page.getByRole('row', { name: /^Mine.*Confirmed.*It is reachable.*for every project/ }).waitFor();
  await page.getByRole('row', { name: /^Other.*Accepted risk.*this project’s own decision/ }).waitFor();
  expect(await triageOf(other)).toMatchObject({ state: 'accepted_risk', projectId: other.id });
});

test("removing a project's own decision twice, after a lost answer, leaves the one for every project", async () => {
  const { mine, decide, account } = await twoProjects();
  await decide({ state: 'confirmed', reason: 'Everywhere' });
  await decide({ projectId: mine.id, package: 'alpha' });
  dashboard.expectStatus(404);
  const page = await dashboard.open(DETAILS, account);
  await click(page, 'Triage GHSA-crit in Mine');
  await dashboard.loseAnswer('**/triage?*');
  await click(page, 'Remove this project’s own decision');
  await page.getByRole('radio', { name: /^Confirmed/, checked: true }).waitFor();
  await click(page, 'Remove this project’s own decision');
  await page.getByText('Decision removed').waitFor();
  expect(await triageOf(mine)).toMatchObject({ reason: 'Everywhere' });
});

test('reopening, done by keyboard, asks for a reason of its own', async () => {
  const { mine, decide, account } = await twoProjects();
  await decide({ projectId: mine.id, package: 'alpha', expiresAt: '2999-06-30' });
  const page = await dashboard.open(DETAILS, account);
  await page.getByRole('button', { name: 'Triage GHSA-crit in Mine' }).press('Enter');
  expect(await page.getByLabel('Reason').inputValue()).toBe('Unused');
  await page.getByRole('radio', { name: /^Accepted risk/ }).focus();
  for (const key of ['ArrowUp', 'ArrowUp', 'ArrowUp']) await page.keyboard.press(key);
  expect(await page.getByLabel('Reason').inputValue()).toBe('');
  await page.getByLabel('Reason').pressSequentially('Used after all');
  await page.getByRole('button', { name: 'Save decision' }).press('Enter');
  await page.getByText('Decision saved').waitFor();
  expect(await triageOf(mine)).toMatchObject({ state: 'open', reason: 'Used after all', expiresAt: null });
});

test('two sessions keep each other’s changes, and see one expiry date in any time zone', async () => {
  const { mine, decide, account } = await twoProjects();
  await decide({ projectId: mine.id, package: 'alpha' });
  const tokyo = await dashboard.openSession(DETAILS, account, { timezoneId: 'Asia/Tokyo' });
  const seattle = await dashboard.openSession(DETAILS, account, { timezoneId: 'America/Los_Angeles' });
  for (const page of [tokyo, seattle]) await click(page, 'Triage GHSA-crit in Mine');
  const saveUnaware = await keepUnaware(tokyo);
  await tokyo.getByLabel('Reason').fill('Still unused');
  await seattle.getByLabel('Expires').fill('2999-03-31');
  await save(seattle);

  await saveUnaware();
  expect(await triageOf(mine)).toMatchObject({ reason: 'Still unused', expiresAt: '2999-03-31T23:59:59.000Z' });
  for (const page of [tokyo, seattle]) {
    await page.getByRole('cell', { name: /until Mar 31, 2999, 11:59.PM UTC/ }).waitFor();
    await click(page, 'Triage GHSA-crit in Mine');
    expect(await page.getByLabel('Expires').inputValue()).toBe('2999-03-31');
  }

  await tokyo.getByLabel('Expires').fill('');
  await save(tokyo);
  expect(await triageOf(mine)).toMatchObject({ state: 'accepted_risk', reason: 'Still unused', expiresAt: null });
});

test("editing a reason does not undo another session's reopening", async () => {
  const { mine, decide, account } = await twoProjects();
  await decide({ projectId: mine.id, package: 'alpha' });
  const page = await dashboard.open(DETAILS, account);
  await click(page, 'Triage GHSA-crit in Mine');
  const saveUnaware = await keepUnaware(page);
  await page.getByLabel('Reason').fill('See the ticket');
  await decide({ projectId: mine.id, package: 'alpha', state: 'open', reason: 'Used after all' });
  await saveUnaware();
  expect(await triageOf(mine)).toMatchObject({ state: 'open', reason: 'See the ticket' });
});

test('an expired decision is shown as expired', async () => {
  const { mine, decide, account } = await twoProjects();
  await decide({ projectId: mine.id, expiresAt: '2999-06-30' });
  await dashboard.service.sql(`update triage_decision set expires_at = '2020-03-31T12:00Z' where project_id = $1`, [
    mine.id,
  ]);
  const page = await dashboard.open(DETAILS, account);
  await page.getByRole('row', { name: /^Mine.*Accepted risk expired on Mar 31, 2020.*Unused/ }).waitFor();
  await page.getByRole('row', { name: /^Other.*None yet/ }).waitFor();
});

test('a search shows its CVE, owns up to suppressed findings, and is still there after going back', async () => {
  const { mine, decide, account } = await twoProjects();
  await decide({ projectId: mine.id });
  const page = await dashboard.open('/vulnerabilities', account);
  await page.getByRole('searchbox').fill('cve-2020-0001');
  await page.getByRole('link', { name: 'GHSA-crit' }).click();
  await page.getByRole('heading', { name: 'Affected projects' }).waitFor();
  await page.goBack();
  await page.getByText('This list leaves out 1 suppressed finding.').waitFor();
  await page.getByRole('row', { name: /CVE-2020-0001.*Other/ }).waitFor();

  await page.getByRole('link', { name: 'Include suppressed' }).click();
  await page.getByText('2 in all').waitFor();
  await page.getByRole('link', { name: 'GHSA-crit' }).first().click();
  await page.getByRole('main').getByRole('link', { name: 'Vulnerabilities' }).click();
  await page.getByText('2 in all').waitFor();
  expect(new URL(page.url()).search).toBe('?q=cve-2020-0001&state=unfixed');
});

test('the names of other routes are not taken for vulnerabilities', async () => {
  const page = await dashboard.open('/');
  for (const name of ['summary', 'aging', 'Trend']) {
    await page.goto(`/vulnerabilities/${name}`);
    await page.getByText('No vulnerability has this name.').waitFor();
  }
});
