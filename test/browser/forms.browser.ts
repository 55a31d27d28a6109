import { eventually } from '../support/service.js';
import { useDashboard } from './support/dashboard.js';

const dashboard = useDashboard();
const PASSWORD = 'the first password';

const button = (name, page = dashboard.page) => page.getByRole('button', { name, exact: true });
const field = (label, page = dashboard.page) => page.getByLabel(label, { exact: true });
const role = (name, page = dashboard.page) => page.getByRole('radio', { name: new RegExp(`^${name}`) });
const errorBeside = (label) => field(label).locator('..').getByRole('alert').textContent();

async function addMember(name, memberRole) {
  const account = { email: `${name}@forms.test`, password: PASSWORD };
  const { body } = await dashboard.service.admin.post('/api/members', { ...account, role: memberRole });
  return { ...account, path: `/api/members/${body.id}` };
}

async function membersCalled(email) {
  const { items } = (await dashboard.service.admin.get('/api/members')).body;
  return items.filter((member) => member.email === email);
}

async function fillNewMember(email) {
  await button('Add member').click();
  await field('Email').fill(email);
  await field('First password').fill(PASSWORD);
}

/** The bodies of the page's requests with this method, from now on. */
function sent(method) {
  const bodies = [];
  dashboard.page.on('request', (request) => request.method() === method && bodies.push(request.postDataJSON()));
  return bodies;
}

test('a form sends only what was changed, so it cannot undo what another session saved', async () => {
  const { email } = await addMember('stale', 'owner');
  const page = await dashboard.open('/settings/members');
  await button(`Edit ${email}`).click();
  await field('New password').fill('the second password');

  const other = await dashboard.openSession('/settings/members');
  await button(`Edit ${email}`, other).click();
  await role('Viewer', other).check();
  await button('Save', other).click();
  await other.getByText('Member saved').waitFor();

  const patches = sent('PATCH');
  await field('New password').press('Enter');
  await page.getByText('Member saved').waitFor();
  expect(patches).toEqual([{ password: 'the second password' }]);
  expect(await membersCalled(email)).toMatchObject([{ role: 'viewer' }]);
});

test('untouched fields follow the server, and edited ones keep what was entered', async () => {
  const { admin } = dashboard.service;
  const { email, path } = await addMember('followed', 'owner');
  const page = await dashboard.open('/settings/members');
  await button(`Edit ${email}`).click();
  await field('Email').fill('typed@forms.test');

  await admin.patch(path, { email: 'renamed@forms.test', role: 'viewer' });
  await dashboard.reread();
  await page.getByRole('radio', { name: /^Viewer/, checked: true }).waitFor();
  expect(await field('Email').inputValue()).toBe('typed@forms.test');

  // The first address is no longer the server's, so typing it again is a change.
  await field('Email').fill(email);
  const patches = sent('PATCH');
  await button('Save').click();
  await page.getByText('Member saved').waitFor();
  expect(patches).toEqual([{ email }]);
});

test("a look at another tab keeps what was typed in a project's settings", async () => {
  const { admin } = dashboard.service;
  const { id } = (await admin.post('/api/projects', { name: 'half edited' })).body;
  const page = await dashboard.open(`/projects/${id}?view=settings`);
  await field('Target framework').fill('net8.0');
  await page.getByRole('tab', { name: 'Scans' }).click();
  await field('Target framework').waitFor({ state: 'hidden' });
  await admin.patch(`/api/projects/${id}`, { name: 'renamed meanwhile' });
  await page.getByRole('tab', { name: 'Settings' }).click();
  const patches = sent('PATCH');
  await button('Save settings').click();
  await page.getByText('Settings saved').waitFor();
  expect(patches).toEqual([{ targetFramework: 'net8.0' }]);
  await eventually(async () => expect(await field('Project name').inputValue()).toBe('renamed meanwhile'));
});

test('a double click sends one request, and a repeat after a lost answer creates no second record', async () => {
  const page = await dashboard.open('/settings/members');
  const posts = sent('POST');
  await fillNewMember('twice@forms.test');
  await dashboard.loseAnswer('**/api/members');
  await button('Add').evaluate((add) => [add.click(), add.click()]);
  await page.getByText('It is safe to try again.').waitFor();
  expect(posts).toHaveLength(1);

  // Without its idempotency key, the repeat would be refused for its taken address.
  await button('Add').click();
  await page.getByText('Member added').waitFor();
  expect(await membersCalled('twice@forms.test')).toHaveLength(1);
});

test('Cancel takes back a creation that is under way, and leaves the user where they went', async () => {
  const page = await dashboard.open('/settings/members');
  await fillNewMember('cancelled@forms.test');
  const release = await dashboard.holdAnswer('**/api/members');
  await button('Add').click();
  await button('Cancel').click();
  await page.getByRole('link', { name: 'Password' }).click();
  await field('Current password').waitFor();

  const undone = page.waitForResponse((response) => response.request().method() === 'DELETE');
  release();
  await undone;
  expect(await membersCalled('cancelled@forms.test')).toEqual([]);
  expect(await page.getByText('Member added').count()).toBe(0);
  expect(page.url()).toMatch(/settings\/password$/);
});

test('a change that cannot be taken back cannot be cancelled while it is under way', async () => {
  const { email } = await addMember('locked', 'viewer');
  const page = await dashboard.open('/settings/members');
  await button(`Edit ${email}`).click();
  await role('Member').check();
  const release = await dashboard.holdAnswer('**/api/members/*');
  await button('Save').click();
  expect(await button('Cancel').isDisabled()).toBe(true);
  await page.keyboard.press('Escape');
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor();
  release();
  await page.getByText('Member saved').waitFor();
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
  expect(await button(`Edit ${email}`).and(page.locator(':focus')).count()).toBe(1);
});

test("an error stands beside its field in the form's words, and takes the focus", async () => {
  for (const status of [400, 403, 409]) dashboard.expectStatus(status);
  const page = await dashboard.open('/settings/members');
  await fillNewMember('no address');
  await button('Add').click();
  expect(await errorBeside('Email')).toMatch(/^Email must be an email address/);
  expect(await page.locator(':focus').getAttribute('name')).toBe('email');
  await field('Email').fill(dashboard.service.owner.email);
  expect(await page.getByRole('alert').count()).toBe(0);
  await page.keyboard.press('Enter');
  expect(await errorBeside('Email')).toBe('An account with this email already exists.');
  await page.keyboard.press('Escape');

  await page.getByRole('link', { name: 'Password' }).click();
  await field('Current password').fill('not the password');
  await field('New password').fill('the second password');
  await field('Repeat the new password').fill('another password');
  await page.keyboard.press('Enter');
  expect(await errorBeside('Repeat the new password')).toBe('The two new passwords differ.');
  await field('Repeat the new password').fill('the second password');
  await page.keyboard.press('Enter');
  expect(await errorBeside('Current password')).toBe('Current password is wrong.');
});

test('a second window still saves after the password was changed in the first', async () => {
  dashboard.expectStatus(403);
  const owner = await addMember('windows', 'owner');
  const { email } = await addMember('promoted', 'viewer');
  const page = await dashboard.open('/settings/password', owner);
  const second = await dashboard.openWindow('/settings/members');
  await button(`Edit ${email}`, second).click();
  await role('Member', second).check();

  await field('Current password').fill(PASSWORD);
  await field('New password').fill('the second password');
  await field('Repeat the new password').fill('the second password');
  await button('Change password').click();
  await page.getByText('Password changed').waitFor();
  await eventually(async () => expect(await field('Current password').inputValue()).toBe(''));

  await button('Save', second).click();
  await second.getByText('Member saved').waitFor();
  expect(await membersCalled(email)).toMatchObject([{ role: 'member' }]);
});

test('a demoted member loses the controls of the former role', async () => {
  dashboard.expectStatus(403);
  const member = await addMember('demoted', 'owner');
  const page = await dashboard.open('/settings/members', member);
  await fillNewMember('refused@forms.test');
  await dashboard.service.admin.patch(member.path, { role: 'viewer' });
  await dashboard.reread();
  await page.getByText('Your role cannot open this page').waitFor();
  expect(await page.getByRole('dialog').count()).toBe(0);
  expect(await page.getByRole('link', { name: 'Quick audit' }).count()).toBe(0);
});

test('Back after a deletion does not show the deleted record', async () => {
  dashboard.expectStatus(404);
  const { id } = (await dashboard.service.admin.post('/api/projects', { name: 'doomed' })).body;
  const page = await dashboard.open(`/projects/${id}`);
  // Deleting replaces the project's entry in the history, so Back has to reach an earlier visit.
  await page.getByRole('heading', { name: 'doomed' }).waitFor();
  await page.getByRole('navigation', { name: 'Main' }).getByRole('link', { name: 'Projects' }).click();
  await page.getByRole('table').getByRole('link', { name: 'doomed' }).click();
  await page.getByRole('tab', { name: 'Settings' }).click();
  await button('Delete project').click();
  await page
    .getByRole('dialog')
    .getByRole('button', { name: /^Delete/ })
    .click();
  await page.waitForURL('/projects');
  await page.getByRole('heading', { name: 'Projects' }).waitFor();

  // The answer is held, so the page can show only what it has kept.
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(`**/api/projects/${id}`, (route) => released.then(() => route.fallback()));
  const asked = page.waitForRequest(`**/api/projects/${id}`);
  await page.evaluate('history.go(-2)');
  await asked;
  expect(await page.getByText('doomed').count()).toBe(0);
  release();
  await page.getByText('Not found').first().waitFor();
});

test("Escape in the phone's menu gives the focus back to its button", async () => {
  await dashboard.page.setViewportSize({ width: 375, height: 800 });
  const page = await dashboard.open('/settings/password');
  await button('Menu').press('Enter');
  await page.getByRole('link', { name: 'Overview' }).press('Escape');
  expect(await page.locator(':focus').getAttribute('aria-expanded')).toBe('false');
});

test("long names leave a row's actions in view, and break no short word", async () => {
  const { email } = await addMember('x'.repeat(230), 'member');
  const page = await dashboard.open('/settings/members');
  const row = page.getByRole('row', { name: email });
  await row.waitFor();
  for (const width of [1280, 800, 375]) {
    await page.setViewportSize({ width, height: 900 });
    await dashboard.expectToFit();
    const remove = await button(`Remove ${email}`).boundingBox();
    expect(remove.x + remove.width).toBeLessThanOrEqual(width);
    expect((await row.getByText('Member', { exact: true }).boundingBox()).height).toBeLessThan(25);
  }
});
