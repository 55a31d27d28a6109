import { scryptSync } from 'node:crypto';
import { runCli } from '../support/cli.js';
import { bodyOf, newEmail, PASSWORD, signIn, withRole } from '../support/people.js';
import { ADMIN, TestService } from '../support/service.js';

const [ME, LOGIN] = ['/api/auth/me', '/api/auth/login'];
const statusesOf = async (answers) => (await Promise.all(answers)).map(({ status }) => status).sort();
const times = (count, value) => Array(count).fill(value);

let service;
const login = (email, password, headers) => service.anonymous.post(LOGIN, { email, password }, headers);
const from = (last) => ({ 'x-forwarded-for': `192.0.2.${last}` });

beforeAll(async () => {
  service = await TestService.start({ TRUST_PROXY: 'loopback' });
});
afterAll(() => service?.dispose());

test('signing in sets a guarded cookie, and `me` gives the same answer again', async () => {
  const { body, headers } = await login(ADMIN.email.toUpperCase(), ADMIN.password);
  const cookie = headers.get('set-cookie');
  expect(body).toMatchObject({ user: { email: ADMIN.email, role: 'owner' }, organization: { name: 'Default' } });
  expect(cookie).toMatch(/; HttpOnly; SameSite=Lax$/);
  expect((await service.anonymous.get(ME, { cookie: `a=b; ${cookie.split(';')[0]}; c=d` })).body).toEqual(body);
  const overHttps = await login(ADMIN.email, ADMIN.password, { 'x-forwarded-proto': 'https' });
  expect(overHttps.headers.get('set-cookie')).toContain('; Secure');
});

test.each(['text/plain', 'text/plain; application/json', 'application/x-www-form-urlencoded'])(
  'a login sent as %s is refused',
  async (type) => {
    const { status, headers } = await login(ADMIN.email, ADMIN.password, { 'content-type': type });
    expect([status, headers.get('set-cookie')]).toEqual([400, null]);
  },
);

test("a write needs its own session's CSRF token, and logout ends that session alone", async () => {
  const [one, two] = [await signIn(service), await signIn(service)];
  for (const token of ['', two.headers['x-csrf-token']])
    expect((await one.post('/api/auth/logout', {}, { 'x-csrf-token': token })).status).toBe(403);
  expect((await one.post('/api/auth/logout')).status).toBe(204);
  expect([(await one.get(ME)).status, (await two.get(ME)).status]).toEqual([401, 200]);
});

test('a page can ask whether it is signed in without being refused', async () => {
  const session = await signIn(service);
  const ask = async (client) => (await client.get('/api/auth/session')).body;
  expect(await ask(session)).toEqual({ identity: (await session.get(ME)).body });
  await session.post('/api/auth/logout');
  for (const client of [session, service.anonymous, service.admin])
    expect(await ask(client)).toEqual({ identity: null });
});

test('a password change needs the old one, and replaces every session', async () => {
  const one = await withRole(service, 'viewer');
  const two = await signIn(service, one.user.email, PASSWORD);
  const change = (currentPassword) =>
    one.post('/api/auth/password', { currentPassword, newPassword: 'ein neues Paßwort' });
  expect((await change('a guess')).status).toBe(403);
  const [cookie] = (await change(PASSWORD)).headers.get('set-cookie').split(';');
  expect(await statusesOf([one.get(ME), two.get(ME), login(one.user.email, PASSWORD)])).toEqual(times(3, 401));
  expect(await statusesOf([one.get(ME, { cookie }), login(one.user.email, 'ein neues Paßwort')])).toEqual([200, 200]);
});

test('sessions are stored as hashes, and end when idle or old', async () => {
  const sessions = [await signIn(service), await signIn(service), await signIn(service)];
  const tokens = sessions.map(({ headers }) => headers.cookie.split('=')[1]);
  const rows = await service.sql(
    `update session set created_at = now() - age::interval, last_used_at = now() - idle::interval
       from (values ($1, '13h', '13h'), ($2, '169h', '0h'), ($3, '167h', '11h')) as aged (token, age, idle)
      where hash = encode(sha256(convert_to(token, 'utf8')), 'hex') returning hash`,
    tokens,
  );
  expect(rows).toHaveLength(3);
  expect(await Promise.all(sessions.map(async (each) => (await each.get(ME)).status))).toEqual([401, 401, 200]);
});

describe('the throttle', () => {
  const guess = (count, email, address) => statusesOf(times(count).map(() => login(email, 'a guess', from(address))));
  let email;
  beforeAll(async () => ({ email } = (await withRole(service, 'viewer')).user));

  test('right passwords use up nothing, even when sent together', async () => {
    expect(await statusesOf(times(11).map(() => login(email, PASSWORD, from(1))))).toEqual(times(11, 200));
  });

  test('known and unknown emails get the same answers', async () => {
    const unknown = newEmail();
    const answersFor = async (each) => {
      const { text } = await login(each, 'a guess', from(1));
      return [text, await guess(11, each, 1), (await login(each, PASSWORD, from(1))).text];
    };
    const known = await answersFor(email);
    expect(known).toEqual([
      expect.stringMatching(/is wrong/),
      [...times(9, 401), 429, 429],
      expect.stringMatching(/Too many/),
    ]);
    expect(await answersFor(unknown)).toEqual(known);
  });

  test('an address is stopped whatever the account', async () => {
    expect(await guess(10, newEmail(), 1)).toEqual(times(10, 401));
    expect((await login(ADMIN.email, ADMIN.password, from(1))).status).toBe(429);
  });

  test('one address locks nobody out, but several stop the account until the failures age', async () => {
    expect((await login(email, PASSWORD, from(2))).status).toBe(200);
    const spread = times(12).map((_, index) => login(email, 'a guess', from(10 + index)));
    expect(await statusesOf(spread)).toEqual([...times(10, 401), 429, 429]);
    expect((await login(email, PASSWORD, from(2))).status).toBe(429);
    await service.sql("update password_attempt set created_at = created_at - interval '15 minutes'");
    expect((await login(email, PASSWORD, from(1))).status).toBe(200);
  });
});

describe('while others guess', () => {
  const NEW = 'a new password for the tests';
  const deviceOf = ({ headers }) =>
    headers
      .getSetCookie()
      .find((each) => each.startsWith('lockwarden_device_'))
      .split(';')[0];
  const statusOf = async (email, password, cookie = '') => (await login(email, password, { cookie })).status;
  const guess = (count, email, cookie = '') => statusesOf(times(count).map(() => login(email, 'a guess', { cookie })));

  /** Locks the account and the one address that everyone has here, as behind a proxy that is not trusted. */
  async function lock(email) {
    await service.sql('delete from password_attempt');
    await guess(1, email);
    await service.sql(`insert into password_attempt (id, created_at, account, address)
      select gen_random_uuid(), created_at, case when n < 20 then account else 'another' end, address
        from password_attempt, generate_series(1, 60) n`);
    expect(await statusOf(email, PASSWORD)).toBe(429);
  }

  /** A hash states its own cost. These tests check many passwords, and those above do so at the real cost. */
  const salt = Buffer.from('a salt for the tests');
  const hash = scryptSync(PASSWORD, salt, 32, { N: 1024, r: 8, p: 1 });
  const quickHash = ['scrypt', 1024, 8, 1, salt.toString('base64url'), hash.toString('base64url')].join('$');

  let session, email, id, device;
  beforeEach(async () => {
    await service.sql('delete from password_attempt');
    ({ email, id } = bodyOf(
      await service.admin.post('/api/members', { email: newEmail(), role: 'viewer', password: PASSWORD }),
    ));
    await service.sql('update member set password_hash = $1 where id = $2', [quickHash, id]);
    session = await signIn(service, email, PASSWORD);
    device = deviceOf(await login(email, PASSWORD));
  });

  test('a browser that has signed in before gets in, also after signing out and after another person used it', async () => {
    const shared = `${deviceOf(await login(ADMIN.email, ADMIN.password, { cookie: device }))}; ${device}`;
    const { headers } = await session.post('/api/auth/logout');
    expect(headers.get('set-cookie')).not.toContain('lockwarden_device');
    await lock(email);
    expect([await statusOf(email, PASSWORD, shared), await statusOf(ADMIN.email, ADMIN.password, shared)]).toEqual([
      200, 200,
    ]);
    expect((await service.anonymous.get(ME, { cookie: shared })).status).toBe(401);
  });

  test("a changed cookie and another account's are worth nothing, and tell nothing", async () => {
    const [name, value] = device.split('=');
    const foreign = deviceOf(await login(ADMIN.email, ADMIN.password));
    await lock(email);
    const cookies = [foreign, `${name}=${foreign.split('=')[1]}`, `${name}=${value.replace('.', '.x')}`, `${name}=..`];
    const tries = [
      ...cookies.map((cookie) => login(email, PASSWORD, { cookie })),
      login(newEmail(), PASSWORD, { cookie: device }),
    ];
    expect(await statusesOf(tries)).toEqual(times(5, 429));
  });

  test('a known browser has a limit of its own, which locks no other', async () => {
    const second = deviceOf(await login(email, PASSWORD));
    expect(await guess(11, email, device)).toEqual([...times(10, 401), 429]);
    const statuses = await Promise.all([device, second, ''].map((cookie) => statusOf(email, PASSWORD, cookie)));
    expect(statuses).toEqual([429, 200, 200]);
  });

  test('browsers from before a new password still get in, but share one limit', async () => {
    const second = deviceOf(await login(email, PASSWORD));
    await service.admin.patch(`/api/members/${id}`, { password: NEW });
    await lock(email);
    expect(await statusOf(email, NEW, device)).toBe(200);
    expect(await guess(10, email, device)).toEqual(times(10, 401));
    expect(await guess(1, email, second)).toEqual([429]);
  });

  test("a session's guesses at the current password are limited", async () => {
    const change = () => session.post('/api/auth/password', { currentPassword: 'a guess', newPassword: NEW });
    expect(await statusesOf(times(11).map(change))).toEqual([...times(10, 403), 429]);
  });

  test.each([
    ['the member', () => session.post('/api/auth/password', { currentPassword: PASSWORD, newPassword: NEW })],
    ['an owner', () => service.admin.patch(`/api/members/${id}`, { password: NEW })],
    [
      'the operator',
      () => runCli(['admin', 'reset-password', email, '--password-stdin'], { env: service.env, input: NEW }),
    ],
  ])('a new password from %s lifts the lock for that account alone', async (_, setPassword) => {
    await lock(email);
    await setPassword();
    expect(await statusOf(email, NEW)).toBe(200);
    const [known, unknown] = await Promise.all([email, newEmail()].map((each) => login(each, 'a guess')));
    expect([known.status, known.text]).toEqual([429, unknown.text]);
    expect(await statusOf(ADMIN.email, ADMIN.password)).toBe(429);
  });
});
