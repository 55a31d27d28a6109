import { Webhook } from 'standardwebhooks';
import { startLoopbackServer } from '../support/loopback-server.js';
import { MARKUP, useDashboard } from './support/dashboard.js';

const dashboard = useDashboard();

const button = (name) => dashboard.page.getByRole('button', { name, exact: true });
const field = (label) => dashboard.page.getByLabel(label, { exact: true });
const shownSecret = (name) => dashboard.page.getByRole('group', { name }).locator('code').textContent();

async function signIn({ email, password }) {
  await field('Email').fill(email);
  await field('Password').fill(password);
  await dashboard.page.keyboard.press('Enter');
}

test('a deep link leads through the login to its page, and again when the session ends', async () => {
  const { page, service } = dashboard;
  const link = `${service.url}/settings/activity?action=key.revoked`;
  await page.goto(link);
  await page.getByRole('heading', { name: 'Sign in' }).waitFor();
  await dashboard.expectAccessible();

  dashboard.expectStatus(401);
  await signIn({ ...service.owner, password: 'not the password' });
  expect(await page.getByRole('alert').textContent()).toMatch(/password/i);
  await signIn(service.owner);
  await page.getByText('Nobody has done that yet').waitFor();
  expect(page.url()).toBe(link);

  await page.getByRole('button', { name: /Starter advisories only/ }).click();
  await page.getByText(/well-known npm advisories were checked/).waitFor();
  await page.keyboard.press('Escape');

  await page.context().clearCookies();
  await page.getByRole('link', { name: 'Members' }).click();
  await page.waitForURL('/login?next=%2Fsettings%2Fmembers');
});

test('a key is shown once, has the scopes and reach chosen, and can be revoked', async () => {
  const { service } = dashboard;
  for (const name of ['chosen', 'other']) await service.admin.post('/api/projects', { name });
  const page = await dashboard.open('/settings/keys');
  await button('New key').click();
  await field('Name').fill(MARKUP);
  await button('Create key').click();
  await page.getByText('Choose at least one scope.').waitFor();
  await page.getByLabel('projects.read').check();
  await field('Projects').selectOption('chosen');
  await field('chosen').check();
  await dashboard.expectAccessible();
  await button('Create key').click();

  const key = await shownSecret('API key');
  const client = service.withKey(key);
  expect((await client.get('/api/auth/me')).body.scopes).toEqual(['projects.read']);
  expect((await client.get('/api/projects')).body.items.map(({ name }) => name)).toEqual(['chosen']);

  await button('Done').click();
  await button(`Revoke ${MARKUP}`).click();
  expect(await page.content()).not.toContain(key);
  await button('Revoke key').click();
  await page.getByText('Key revoked').waitFor();
  expect((await client.get('/api/projects')).status).toBe(401);

  await page.getByRole('link', { name: 'Audit log' }).click();
  await page.getByRole('row', { name: 'Key revoked' }).getByText(MARKUP).waitFor();
});

test('a new webhook gets a test that its secret signs, and the log shows it', async () => {
  const received = [];
  const receiver = await startLoopbackServer(async (request, response) => {
    received.push({ headers: request.headers, body: Buffer.concat(await request.toArray()) });
    response.end();
  });
  try {
    const page = await dashboard.open('/settings/webhooks');
    await button('New webhook').click();
    await field('URL').fill(`${receiver.url}/hook`);
    await button('Create webhook').click();
    const secret = await shownSecret('Signing secret');
    await button('Done').click();

    await button('Test and deliveries').click();
    await field('Sample event').selectOption('pentest.completed');
    await button('Send test').click();
    await page.getByRole('row', { name: /pentest.completed.*Delivered/ }).waitFor();
    const [{ body, headers }] = received;
    expect(new Webhook(secret).verify(body, headers)).toMatchObject({ event: 'pentest.completed' });
  } finally {
    await receiver.close();
  }
});

test('an owner adds a viewer, who on a phone is offered only what the role allows', async () => {
  const viewer = { email: 'viewer@example.test', password: 'the first password' };
  const page = await dashboard.open('/settings/members');
  await button('Add member').click();
  await field('Email').fill(viewer.email);
  await field('First password').fill(viewer.password);
  await button('Add').click();
  await page.getByRole('row', { name: /viewer@example.test Viewer/ }).waitFor();
  await button('Sign out').click();
  await page.waitForURL('/login');

  await page.setViewportSize({ width: 390, height: 800 });
  await page.goto('/settings/keys');
  await signIn(viewer);
  await page.getByText('Your role cannot open this page').waitFor();
  await button('Menu').click();
  const links = page.getByRole('navigation', { name: 'Main' }).getByRole('link');
  expect(await links.allTextContents()).toEqual([
    'Overview',
    'Projects',
    'Vulnerabilities',
    'Targets',
    'Findings',
    'Schedules',
    'Settings',
  ]);
  await links.last().click();

  await field('Current password').fill(viewer.password);
  await field('New password').fill('the second password');
  await field('Repeat the new password').fill('the second password');
  await button('Change password').click();
  await page.getByText('Password changed').waitFor();
  expect(await page.getByRole('navigation', { name: 'Settings' }).textContent()).toBe('Password');

  // Signing out is a write, so it shows that the page took the new session's CSRF token.
  await button('Menu').click();
  await button('Sign out').click();
  await page.getByRole('heading', { name: 'Sign in' }).waitFor();
});

test('a tab drops what it shows once another tab has signed in as someone else', async () => {
  const other = { email: 'other@example.test', password: 'the other password' };
  await dashboard.service.admin.post('/api/members', { ...other, role: 'member' });
  const page = await dashboard.open('/audit');
  await page
    .getByLabel('Manifest files')
    .setInputFiles({ name: 'package.json', mimeType: 'text/plain', buffer: Buffer.from('{}') });
  await button('Remove package.json').waitFor();

  await page.request.post('/api/auth/login', { data: other });
  await page.evaluate("dispatchEvent(new Event('visibilitychange'))");
  await page.getByText(other.email).waitFor();
  expect(await button('Remove package.json').count()).toBe(0);
});

test("the login leads to no other site's page", async () => {
  const page = await dashboard.open('/login?next=//127.0.0.1:1/');
  await page.waitForURL(`${dashboard.service.url}/`);
  await page.getByRole('navigation', { name: 'Main' }).waitFor();
});
