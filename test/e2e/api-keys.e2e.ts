import { createHash, randomUUID } from 'node:crypto';
import { ADMIN, eventually } from '../support/service.js';
import { SharedService } from '../support/shared-service.js';

const KEYS = '/api/api-keys';
const OTHER_KEY = 'the-key-of-another-organization-ключ';
const sha256 = (text) => createHash('sha256').update(text).digest('hex');
const inMs = (ms) => new Date(Date.now() + ms).toISOString();
const wanted = (fields = {}) => ({ name: 'ci', scopes: ['audit.run'], ...fields });

let service, admin, other, first, stored;
const create = async (fields) => (await admin.post(KEYS, wanted(fields))).body;
const listed = async (client) => (await client.get(`${KEYS}?limit=500`)).body.items;
const me = (key) => service.withKey(key).get('/api/auth/me');

beforeAll(async () => {
  service = await SharedService.join();
  admin = service.admin;
  first = await admin.post(KEYS, wanted(), { 'idempotency-key': 'first' });
  stored = await service.sql(
    `with organization as (insert into organization (id, created_at, name) values ($1, now(), 'Other')),
          key as (insert into api_key (id, created_at, organization_id, name, hash, scopes)
                  values ($1, now(), $1, 'theirs', $2, '{org.admin,audit.run}'))
     select to_json(k)::text as row from api_key k
     union all select to_json(i)::text from idempotency_record i
     union all select to_json(m)::text from member m`,
    [randomUUID(), sha256(OTHER_KEY)],
  );
  // As curl sends it: the bytes of UTF-8.
  other = service.withKey(Buffer.from(OTHER_KEY).toString('latin1'));
});

test('a key is shown once, and works', async () => {
  const { key, ...view } = first.body;
  expect(first.status).toBe(201);
  expect(await listed(admin)).toContainEqual(view);
  expect((await me(key)).body).toMatchObject({ apiKey: { id: view.id }, scopes: ['audit.run'] });
  expect(await listed(admin)).toContainEqual({ ...view, lastUsedAt: expect.any(String) });
});

test("the operator's key is the first organization's first key", async () => {
  expect((await listed(service.withKey(ADMIN.key))).at(-1).name).toBe('First key');
});

test('only hashes are stored', () => {
  const text = JSON.stringify(stored);
  expect(text).toContain(sha256(first.body.key));
  for (const secret of [first.body.key, ADMIN.key, ADMIN.password, service.owner.key, service.owner.password])
    expect(text).not.toContain(secret);
});

test('a key works until it expires', async () => {
  const { key } = await create({ expiresAt: inMs(2500) });
  expect((await me(key)).status).toBe(200);
  await eventually(async () =>
    expect(await me(key)).toMatchObject({ status: 401, body: { error: 'The API key has expired.' } }),
  );
});

// The shared service's database is in Tokyo's zone.
test("the latest expiry is kept and inherited, even where the database's zone makes it the year 10000", async () => {
  const expiresAt = '9999-12-31T23:59:59.999Z';
  const { id, key } = await create({ scopes: ['org.admin'], expiresAt });
  const child = await service.withKey(key).post(KEYS, wanted({ scopes: ['org.admin'] }));
  expect(child.body).toMatchObject({ expiresAt });
  expect(await listed(admin)).toContainEqual(expect.objectContaining({ id, expiresAt }));
});

test('a revocation holds at once', async () => {
  const { id, key } = await create();
  expect((await me(key)).status).toBe(200);
  expect((await admin.delete(`${KEYS}/${id}`)).status).toBe(204);
  expect((await me(key)).status).toBe(401);
  expect((await listed(admin)).map((each) => each.id)).not.toContain(id);
  for (const gone of [id, 'not-an-id']) expect((await admin.delete(`${KEYS}/${gone}`)).status).toBe(404);
});

test('a key reaches only its scopes', async () => {
  const refused = await service.withKey(first.body.key).post(KEYS, wanted());
  expect(refused).toMatchObject({ status: 403, body: { error: 'This needs the scope org.admin.' } });
});

test('a key makes no key with more scopes or a longer life', async () => {
  const scopes = ['org.admin'];
  const { key, expiresAt } = await create({ scopes, expiresAt: inMs(3_600_000) });
  const narrow = service.withKey(key);
  expect((await narrow.post(KEYS, wanted())).status).toBe(403);
  expect((await narrow.post(KEYS, wanted({ scopes, expiresAt: inMs(7_200_000) }))).status).toBe(403);
  expect((await narrow.post(KEYS, wanted({ scopes }))).body.expiresAt).toBe(expiresAt);
});

test.each([
  [{ name: undefined }, 'name is required'],
  [{ name: ' ' }, 'name must not be empty'],
  [{ name: 7 }, 'name must be text'],
  [{ name: 'a\0b' }, 'control characters'],
  [{ scopes: [] }, 'at least 1 entry'],
  [{ scopes: 'audit.run' }, 'must be a list'],
  [{ scopes: ['root'] }, 'must be one of'],
  [{ expiresAt: '9999-12-31T23:59:59-23:59' }, 'must not be after 9999-12-31'],
  [{ expiresAt: '9999-12-31T23:59:59-0001' }, 'must not be after 9999-12-31'],
  [{ expiresAt: '0000-01-01T00:00:00+23:59' }, 'must be an ISO 8601 date'],
  [{ expiresAt: '+010000-01-01T00:00:00Z' }, 'must be an ISO 8601 date'],
  [{ expiresAt: '2999-01-01T12.5Z' }, 'must be an ISO 8601 date'],
  [{ scopes: [['audit.run']] }, 'must be one of'],
  [{ expiresAt: '2001-01-01' }, 'in the future'],
  [{ expiresAt: '2999-02-30' }, 'ISO 8601'],
  [{ expiresAt: '2999-01-01T10:00' }, 'ISO 8601'],
  [{ expiresAt: 9e12 }, 'ISO 8601'],
])('%j is refused with its cause', async (fields, cause) => {
  expect(await admin.post(KEYS, wanted(fields))).toMatchObject({
    status: 400,
    body: { error: expect.stringContaining(cause) },
  });
});

test('pages hold every key once, newest first, even while keys are added', async () => {
  await Promise.all([create(), create(), create(), create()]);
  const all = await listed(admin);
  const paged = [];
  for (let cursor = ''; cursor !== null; await create()) {
    const { body } = await admin.get(`${KEYS}?limit=2${cursor && `&cursor=${cursor}`}`);
    expect(body.items.length).toBeLessThanOrEqual(2);
    paged.push(...body.items);
    cursor = body.nextCursor;
  }
  expect(paged.map(({ id }) => id)).toEqual(all.map(({ id }) => id));
  expect(paged.at(-1).name).toBe('First key');
});

test.each(['limit=0', 'limit=501', 'limit=x', 'limit=1&limit=2', 'cursor=nonsense'])(
  '?%s is refused',
  async (query) => {
    expect((await admin.get(`${KEYS}?${query}`)).status).toBe(400);
  },
);

test("another organization neither sees nor revokes this one's keys, and has its own idempotency keys", async () => {
  expect((await listed(other)).map(({ name }) => name)).toEqual(['theirs']);
  expect((await other.delete(`${KEYS}/${first.body.id}`)).status).toBe(404);
  expect((await me(first.body.key)).status).toBe(200);
  const theirs = await other.post(KEYS, wanted(), { 'idempotency-key': 'first' });
  expect((await me(theirs.body.key)).body.organization.name).toBe('Other');
});

describe('Idempotency-Key', () => {
  test('a repeat gets the first answer without the secret, whatever the order of fields', async () => {
    const repeat = await admin.post(KEYS, { scopes: ['audit.run'], name: 'ci' }, { 'idempotency-key': 'first' });
    expect(repeat.status).toBe(201);
    expect(repeat.body).toEqual({ ...first.body, key: undefined });
  });

  test('another body is a conflict, and an overlong key is refused', async () => {
    expect((await admin.post(KEYS, wanted({ name: 'cd' }), { 'idempotency-key': 'first' })).status).toBe(409);
    expect((await admin.post(KEYS, wanted(), { 'idempotency-key': 'k'.repeat(256) })).status).toBe(400);
  });

  test.each(['projectIds', 'targetIds'])('a key narrowed by %s replays only what it may see', async (list) => {
    const [own, foreign] = [randomUUID(), randomUUID()];
    const narrowedTo = async (...ids) =>
      service.withKey((await create({ scopes: ['org.admin', 'audit.run'], [list]: ids })).key);
    const send = (client, key = list) => client.post(KEYS, wanted(), { 'idempotency-key': key });
    const narrow = await narrowedTo(own);
    const refusal = { status: 409, body: { error: expect.stringContaining('already used') } };
    expect(await send(narrow, 'first')).toMatchObject(refusal);

    const { id } = (await send(narrow)).body;
    expect(await send(await narrowedTo(foreign))).toMatchObject(refusal);
    for (const client of [narrow, await narrowedTo(own, foreign), admin])
      expect(await send(client)).toMatchObject({ status: 201, body: { id } });
  });

  test('concurrent repeats make one key', async () => {
    const send = () => admin.post(KEYS, wanted({ name: 'raced' }), { 'idempotency-key': 'race' });
    const answers = await Promise.all(Array.from({ length: 25 }, send));
    const made = (await listed(admin)).filter(({ name }) => name === 'raced');
    expect(made).toHaveLength(1);
    for (const answer of answers) expect(answer).toMatchObject({ status: 201, body: { id: made[0].id } });
    expect(answers.filter(({ body }) => body.key)).toHaveLength(1);
  });
});
