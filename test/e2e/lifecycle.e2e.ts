import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { eventually, refusalOf, TestService } from '../support/service.js';
import { createStorage, onServer, scratchFolder } from '../support/storage.js';

const KEYS = '/api/api-keys';
const NEW_KEY = { name: 'ci', scopes: ['audit.run'] };

test('bad settings, from the environment or .env, stop the start by name', async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, '.env'), '\uFEFFRATE_LIMIT_SCAN=many\r\nPORT=1\r\n');
  expect(await refusalOf({ PORT: 'http' }, folder)).toMatch(/PORT must.*RATE_LIMIT_SCAN must/);
});

describe('one instance, from its first start', () => {
  let service, portRefusal, welcome, owner;

  beforeAll(async () => {
    const storage = await createStorage();
    service = new TestService(storage, storage.env);
    const squatter = createServer().listen(0, '127.0.0.1');
    await once(squatter, 'listening');
    portRefusal = await refusalOf({ ...storage.env, PORT: `${squatter.address().port}` }).finally(() =>
      squatter.close(),
    );
    await service.restart();
    await eventually(() => expect(service.process.stdout).toContain('/api/docs'));
    welcome = service.process.stdout;
    owner = service.withKey(/API key +(\S+)/.exec(welcome)?.[1]);
  });
  afterAll(() => service?.dispose());

  test('a port in use is named, and does not use up the first credentials', () => {
    expect(portRefusal).toMatch(/HOST or PORT.*EADDRINUSE/);
    expect(welcome).toMatch(/Email +\S+@\S+\n +Password +\S{20}\n +API key +lw_/);
  });

  test('the printed curl line audits with the printed key', async () => {
    const [, path, authorization, body] = /curl \S+(\/api\/audit) -H 'Authorization: (.+?)'.* -d '(.+)'/.exec(welcome);
    const answer = await service.anonymous.post(path, body, { authorization });
    expect(answer.body.vulnerabilityCount).toBeGreaterThan(0);
  });

  (onServer ? test.skip : test)('a second process on the same DATA_DIR is refused', async () => {
    expect(await refusalOf(service.env)).toMatch(/in use by another Lockwarden process/);
    expect((await owner.get(KEYS)).status).toBe(200);
  });

  test('what was answered survives kill -9, and the credentials are not printed again', async () => {
    const { key } = (await owner.post(KEYS, NEW_KEY)).body;
    await service.kill();
    await service.restart();
    expect((await service.withKey(key).get('/api/auth/me')).status).toBe(200);
    expect(service.process.stdout).not.toMatch(/Password|lw_/);
  });

  test('a shutdown finishes the request under way and ends with status 0', async () => {
    const pending = request(service.url + KEYS, {
      method: 'POST',
      headers: { ...owner.headers, expect: '100-continue' },
    });
    await once(pending, 'continue');
    const exited = service.process.stop();
    await eventually(() => expect(service.anonymous.get('/api/health/live')).rejects.toThrow());
    service.process.child.kill('SIGINT');
    const [response] = await once(pending.end(JSON.stringify(NEW_KEY)), 'response');
    expect(response.resume().statusCode).toBe(201);
    expect(await exited).toBe(0);
    expect(service.log.filter(({ level }) => level === 'error')).toEqual([]);
  });
});

test.each([
  ['has stopped reading', () => undefined],
  ['then goes away', (stderr) => setTimeout(() => stderr.destroy(), 300)],
])('the service answers, and stops when asked, although the reader of its log %s', async (_, then) => {
  const service = await TestService.start({ LOG_LEVEL: 'info' });
  const { child } = service.process;
  try {
    child.stderr.pause();
    // More lines than the pipe and its reader hold.
    const client = async () => {
      for (let call = 0; call < 8; call += 1)
        expect((await service.anonymous.get(`/api/${'x'.repeat(8000)}`)).status).toBe(404);
    };
    await Promise.all(Array.from({ length: 8 }, client));
    child.kill();
    then(child.stderr);
    expect(await once(child, 'exit')).toEqual([0, null]);
  } finally {
    child.stderr.destroy();
    await service.dispose();
  }
});

test('an exit waits for a reader of stderr that is behind, and keeps its first status', async () => {
  const terminal = new URL('../../dist/src/cli/terminal.js', import.meta.url);
  const script = `import { exitAfterNotes } from ${JSON.stringify(terminal)};
    process.stderr.write('x'.repeat(1e6));
    exitAfterNotes(2);
    exitAfterNotes(0);`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', script]);
  const [notes, [status]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  expect([notes.length, status]).toEqual([1e6, 2]);
});
