import { setTimeout as sleep } from 'node:timers/promises';
import { hubOver, npmFake } from '../../../test/support/hub-harness.js';
import { FRESH_MS } from './cached-package.js';

const anyPackage = () => ({ versions: { '1.0.0': { license: 'MIT' } } });
const many = (count, prefix = 'p') => Array.from({ length: count }, (_, n) => `${prefix}${n}@1.0.0`);
const statuses = (answers) => answers.map(({ status }) => status);
const failWith = (status, headers) => (_, response) => response.writeHead(status, headers).end();
/** Longer than a test may take, so a test that waits for it fails. */
const FOREVER = { deadlineMs: 600_000 };

async function over(packages = anyPackage, options = {}) {
  const fake = await npmFake(packages);
  return { fake, ...hubOver({ defaults: { npm: fake.url }, ...options }) };
}

function mapStore() {
  const rows = new Map();
  const calls = [];
  return {
    rows,
    calls,
    read: async (keys) => (calls.push('read'), keys.flatMap((key) => rows.get(key) ?? [])),
    write: async (batch) => (calls.push('write'), batch.forEach((row) => rows.set(row.key, row))),
  };
}

describe('fetching', () => {
  it('answers no-registry where none is set', async () => {
    expect(await hubOver({}).one('a@1.0.0')).toEqual({ status: 'no-registry' });
  });

  it('asks once per package across audits, a few at a time', async () => {
    const { ask, fake } = await over(anyPackage, { concurrency: 3 });
    let active = 0;
    let peak = 0;
    fake.intercept = (_request, _response, answer) => {
      peak = Math.max(peak, ++active);
      setTimeout(() => (active--, answer()), 5);
    };
    const answers = await Promise.all([ask(many(20)), ask(many(20).reverse())]);
    expect(statuses(answers.flat())).toEqual(Array(40).fill('found'));
    expect(fake.requests).toHaveLength(20);
    expect(peak).toBeLessThanOrEqual(3);
  });

  it('asks for 64 packages at once', async () => {
    const { ask, fake } = await over();
    const held = [];
    fake.intercept = (_request, _response, answer) => held.push(answer) === 64 && held.forEach((each) => each());
    expect(statuses(await ask(many(64)))).toEqual(Array(64).fill('found'));
  });

  it.each([429, 503])('asks for a quarter as many at once after a %i', async (status) => {
    const { ask, one, fake } = await over(anyPackage, { concurrency: 8 });
    fake.intercept = (_, response) => ((fake.intercept = undefined), response.writeHead(status).end());
    expect((await one('a@1.0.0')).status).toBe('found');
    let active = 0;
    let peak = 0;
    fake.intercept = (_request, _response, answer) => {
      peak = Math.max(peak, ++active);
      setTimeout(() => (active--, answer()), 5);
    };
    expect(statuses(await ask(many(20)))).toEqual(Array(20).fill('found'));
    expect(peak).toBeLessThanOrEqual(2);
  });

  it('serves a small audit while a large one is queued', async () => {
    const { ask, one, fake } = await over(anyPackage, { concurrency: 1 });
    await Promise.all([ask(many(30)), one('p29@1.0.0')]);
    expect(fake.paths().indexOf('/p29')).toBeLessThan(5);
  });

  it('bounds the backlog, and leaves anonymous callers half of it', async () => {
    const { ask } = await over(anyPackage, { maxBacklog: 4 });
    expect(statuses(await ask(many(5)))).toEqual([...Array(4).fill('found'), 'unavailable']);
    expect(statuses(await ask(many(3, 'q'), { includePrivate: false }))).toEqual(['found', 'found', 'unavailable']);
  });
});

describe('a failing registry', () => {
  it('costs one deadline, is not waited for again, and still fills the cache', async () => {
    const store = mapStore();
    const { ask, fake } = await over(anyPackage, { store, concurrency: 2 });
    const held = [];
    fake.intercept = (_request, _response, answer) => held.push(answer);
    expect(statuses(await ask(many(4), { deadlineMs: 100 }))).toEqual(Array(4).fill('unavailable'));
    expect(await ask(['other@1.0.0'], FOREVER)).toEqual([
      { status: 'unavailable', reason: expect.stringMatching(/in time/) },
    ]);

    fake.intercept = undefined;
    held.forEach((answer) => answer());
    while (store.rows.size < 5) await sleep(10);
    expect(statuses(await ask(many(4), { deadlineMs: 0 }))).toEqual(Array(4).fill('found'));
    expect(fake.requests).toHaveLength(5);
  });

  it("shares one deadline between an audit's look-ups", async () => {
    const { hub, refs, fake } = await over();
    const registry = hub.forAudit({ includePrivate: true, deadlineMs: 300 });
    fake.intercept = (_request, _response, answer) => setTimeout(answer, 200);
    await registry.lookUp(refs(['a@1.0.0']));
    expect(statuses(await registry.lookUp(refs(['b@1.0.0'])))).toEqual(['unavailable']);
  });

  it('does not count the time between look-ups, which an audit may spend waiting for a worker', async () => {
    const { hub, refs, fake } = await over();
    const registry = hub.forAudit({ includePrivate: true, deadlineMs: 2000 });
    await registry.lookUp([]);
    await sleep(2010);
    fake.intercept = (_request, _response, answer) => setTimeout(answer, 50);
    expect(statuses(await registry.lookUp(refs(['a@1.0.0'])))).toEqual(['found']);
  });

  it.each([503, 401])('is left alone for a while after a run of %i', async (status) => {
    const { ask, one, fake, clock } = await over(anyPackage, { concurrency: 1 });
    fake.intercept = failWith(status);
    expect((await ask(many(100))).at(-1).reason).toContain(`HTTP ${status}`);
    fake.intercept = undefined;
    expect((await one('other@1.0.0')).status).toBe('unavailable');
    expect(new Set(fake.paths()).size).toBe(5);
    clock.now += 20_000;
    expect((await one('p0@1.0.0')).status).toBe('found');
  });

  it('is left alone for as long as its 429 asks', async () => {
    const { one, fake, clock } = await over();
    fake.intercept = failWith(429, { 'retry-after': '300' });
    await one('a@1.0.0');
    fake.intercept = undefined;
    clock.now += 299_000;
    expect((await one('b@1.0.0')).reason).toContain('429');
    clock.now += 2_000;
    expect((await one('b@1.0.0')).status).toBe('found');
  });

  it('is still asked for other packages when it blocks some', async () => {
    const { ask, fake } = await over(anyPackage, { concurrency: 1 });
    fake.intercept = (request, response, answer) => (request.url === '/ok' ? answer() : response.writeHead(403).end());
    expect((await ask([...many(10), 'ok@1.0.0'])).at(-1).status).toBe('found');
  });
});

describe('the cache', () => {
  it('refreshes an expired entry, and serves it stale when that fails', async () => {
    const packages = { a: anyPackage() };
    const { ask, one, fake, clock } = await over(packages);
    await ask(['a@1.0.0', 'gone@1.0.0']);
    packages.a.versions['2.0.0'] = {};
    clock.now += FRESH_MS.found - 1;
    expect((await one('a@1.0.0')).facts.latestVersion).toBe('1.0.0');
    clock.now += 1;
    expect((await one('a@1.0.0')).facts.latestVersion).toBe('2.0.0');
    clock.now += FRESH_MS.found;
    fake.intercept = failWith(500);
    expect(statuses(await ask(['a@1.0.0', 'a@3.0.0', 'gone@1.0.0']))).toEqual(['found', 'unavailable', 'unavailable']);
  });

  it('downloads only what has changed, after a restart too, and counts the rest as fresh', async () => {
    const store = mapStore();
    const packages = { same: anyPackage(), changed: anyPackage(), removed: anyPackage() };
    const specs = Object.keys(packages).map((name) => `${name}@1.0.0`);
    const { ask, hub, fake } = await over(packages, { store });
    const [same] = await ask(specs);
    await hub.close();
    packages.changed.versions['1.0.0'].deprecated = 'Old.';
    delete packages.removed;

    const next = hubOver({ defaults: { npm: fake.url }, store });
    next.clock.now += FRESH_MS.found;
    expect(await next.ask(specs)).toMatchObject([same, { facts: { deprecated: 'Old.' } }, { status: 'not-found' }]);
    await next.ask(specs);
    expect([fake.downloads.slice(3), fake.requests.length]).toEqual([['/changed'], 6]);
  });

  it('serves and renews a stored record that has no validators', async () => {
    const store = mapStore();
    const { one, hub, fake } = await over(anyPackage, { store });
    await one('a@1.0.0');
    await hub.close();
    const [row] = store.rows.values();
    row.record = { latestVersion: '1.0.0', groups: [{ license: 'ISC', deprecated: null, versions: ['1.0.0'] }] };
    const next = hubOver({ defaults: { npm: fake.url }, store });
    expect((await next.one('a@1.0.0')).facts.license).toBe('ISC');
    next.clock.now += FRESH_MS.found;
    expect((await next.one('a@1.0.0')).facts.license).toBe('MIT');
  });

  it('soon asks again about a package or version that was missing', async () => {
    const packages = { a: anyPackage() };
    const { ask, fake, clock } = await over(packages);
    const specs = ['a@1.1.0', 'b@1.0.0'];
    await ask(specs);
    await ask(specs);
    expect(fake.requests).toHaveLength(2);
    packages.a.versions['1.1.0'] = {};
    packages.b = anyPackage();
    clock.now += FRESH_MS.notFound;
    expect((await ask(specs)).map(({ facts }) => facts.versionExists)).toEqual([true, true]);
  });

  it('answers in full though memory holds less than one audit', async () => {
    const { ask, fake } = await over(anyPackage, { memoryBytes: 2_000 });
    expect(statuses(await ask(many(20)))).toEqual(Array(20).fill('found'));
    await ask(many(20));
    expect(fake.requests.length).toBeGreaterThan(30);
  });

  it('reads the store once per look-up, never when warm, and keeps registries apart', async () => {
    const store = mapStore();
    const { ask, hub, fake } = await over(anyPackage, { store });
    await ask(many(20));
    await hub.close();
    store.calls.length = 0;
    const restarted = hubOver({ defaults: { npm: fake.url }, store });
    await restarted.ask(many(20));
    expect(statuses(await restarted.ask(many(20)))).toEqual(Array(20).fill('found'));
    expect([store.calls, fake.requests.length]).toEqual([['read'], 20]);
    expect((await (await over({}, { store })).one('p0@1.0.0')).status).toBe('not-found');
  });

  it('works on without a store that fails', async () => {
    const errors = [];
    const broken = () => Promise.reject(new Error('away'));
    const { one, hub } = await over(anyPackage, {
      store: { read: broken, write: broken },
      onStoreError: (e) => errors.push(e),
    });
    expect((await one('a@1.0.0')).status).toBe('found');
    await hub.close();
    expect(errors).toHaveLength(2);
  });
});

describe('private registries', () => {
  async function withPrivate(login, authorization) {
    const inner = await npmFake({ '@acme/ui': anyPackage() }, { authorization });
    const privateRegistries = [{ ecosystem: 'npm', url: inner.url, packages: ['@acme/*', 'x-*-int*nal'], ...login }];
    return { inner, ...(await over(anyPackage, { privateRegistries })) };
  }

  it.each([
    [{ token: 't0k' }, 'Bearer t0k'],
    [{ username: 'ci', password: 'pw' }, `Basic ${btoa('ci:pw')}`],
  ])('alone are asked for their names, with %j', async (login, authorization) => {
    const { ask, fake } = await withPrivate(login, authorization);
    const names = ['@acme/ui', '@ACME/missing', 'x-a-internal', '@acme-not/ui', 'x-internal'];
    const answers = await ask(names.map((name) => `${name}@1.0.0`));
    expect(statuses(answers)).toEqual(['found', 'not-found', 'not-found', 'found', 'found']);
    expect(fake.paths().sort()).toEqual(['/@acme-not%2fui', '/x-internal']);
    expect(fake.requests.some(({ headers }) => headers.authorization)).toBe(false);
  });

  it('show an anonymous caller nothing, cached or not', async () => {
    const { one, fake, inner } = await withPrivate({ token: 't0k' }, 'Bearer t0k');
    expect(await one('@acme/ui@1.0.0', { includePrivate: false })).toEqual({ status: 'no-registry' });
    expect(inner.requests).toEqual([]);
    await one('@acme/ui@1.0.0');
    expect(await one('@acme/ui@1.0.0', { includePrivate: false })).toEqual({ status: 'no-registry' });
    expect(fake.requests).toEqual([]);
  });

  it('include a default registry with a login, whose entries stay hidden once the login is gone', async () => {
    const store = mapStore();
    const fake = await npmFake(anyPackage, { authorization: `Basic ${btoa('ci:pw')}` });
    const { one, hub } = hubOver({ defaults: { npm: fake.url.replace('//', '//ci:pw@') }, store });
    expect((await one('a@1.0.0')).status).toBe('found');
    expect((await one('a@1.0.0', { includePrivate: false })).status).toBe('no-registry');
    await hub.close();
    const open = hubOver({ defaults: { npm: fake.url }, store });
    expect((await open.one('a@1.0.0', { includePrivate: false })).status).toBe('unavailable');
  });
});
