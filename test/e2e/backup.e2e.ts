import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { Webhook } from 'standardwebhooks';
import { readBackup, writeBackup } from '../../dist/src/platform/backup/backup-file.js';
import { runCli } from '../support/cli.js';
import { osvRecord, writeOsvExport } from '../support/osv-export.js';
import { signIn } from '../support/people.js';
import { eventually, TestService } from '../support/service.js';
import { createStorage, onServer, scratchFolder } from '../support/storage.js';
import { startReceiver } from '../support/webhook-receiver.js';

const NAME = 'it\'s "odd" \\ ? $1 é😀';
const MANIFEST = { filename: 'package.json', content: '{"dependencies":{"left-pad":"1.0.0"}}' };
const LOOPBACK = { OUTBOUND_ALLOW_CIDRS: '127.0.0.1/32' };
const folder = scratchFolder();
const file = join(folder, 'one.backup');
const cleanups = [];
let source, session, paths, expected, created, hook;

const createProject = (service) =>
  service.admin.post(
    '/api/projects',
    { name: NAME, manifest: MANIFEST, exclude: [{ path: 'old', reason: 'a sample' }] },
    { 'idempotency-key': 'once' },
  );
const answers = (service) => Promise.all(paths.map(async (path) => (await service.admin.get(path)).text));

async function entriesOf(path) {
  const entries = [];
  for await (const entry of readBackup(path)) entries.push(entry);
  return entries;
}

async function blankStorage() {
  const storage = await createStorage({ blank: true });
  cleanups.push(() => storage.remove());
  return storage;
}

beforeAll(async () => {
  // A server may sort the last two by language.
  const records = ['TEST-1', 'TEST-a', 'TEST-B'].map((id) => osvRecord({ id, summary: 'a\u2028b' }));
  const OSV_URL = await writeOsvExport(scratchFolder(), records);
  source = await TestService.start({ OSV_URL, ...LOOPBACK }, { embedded: true });
  cleanups.push(() => source.dispose());
  await eventually(async () => expect((await source.admin.post('/api/audit', MANIFEST)).text).toContain('TEST-1'));
  session = await signIn(source);
  created = await createProject(source);
  const project = `/api/projects/${created.body.id}`;
  const { scan } = (await source.admin.post(`${project}/scan`)).body;
  const receiver = await startReceiver();
  cleanups.push(() => receiver.close());
  hook = await receiver.hook(source.admin);
  paths = [
    '/api/webhooks',
    project,
    `${project}/scans`,
    `${project}/scans/${scan.id}`,
    '/api/vulnerabilities',
    '/api/members',
  ];
  expected = await answers(source);
  expect(expected[4]).toContain('TEST-1');
  expect(await runCli(['backup', file], { env: source.env })).toMatchObject({ status: 0 });
});
afterAll(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup();
});

test('a restored service, under another key, gives the same answers and opens what was sealed', async () => {
  const storage = await blankStorage();
  expect(await runCli(['restore', file], { env: storage.env })).toMatchObject({ status: 0, stderr: '' });

  const again = join(folder, 'again.backup');
  expect(await runCli(['backup', again], { env: storage.env })).toMatchObject({ status: 0 });
  const isDataKey = ([id, sealed]) => id === '1' && sealed.startsWith('v1.');
  const rowsOf = async (path) => (await entriesOf(path)).filter((entry) => Array.isArray(entry) && !isDataKey(entry));
  const [before, after] = [await rowsOf(file), await rowsOf(again)];
  expect(after).toHaveLength(before.length);
  expect(after).toEqual(expect.arrayContaining(before));
  if (onServer) expect(gunzipSync(readFileSync(again)).toString()).not.toContain(storage.env.SECRET_KEY);

  const restored = new TestService(storage, { ...storage.env, ...LOOPBACK });
  cleanups.push(() => restored.kill());
  await restored.restart();
  await eventually(async () => expect(await answers(restored)).toEqual(expected));
  // A replay needs the former key twice: for the request's digest, and to open the stored answer.
  expect((await createProject(restored)).body).toEqual(created.body);
  expect((await restored.anonymous.get('/api/auth/me', session.headers)).status).toBe(200);

  await restored.admin.post('/api/webhooks/test', { webhookId: hook.id, event: 'scan.completed' });
  await eventually(() => expect(hook.received).toHaveLength(1));
  const [{ raw, headers }] = hook.received;
  expect(() => new Webhook(hook.secret).verify(raw, headers)).not.toThrow();
});

test('neither command overwrites, and only the owner can read a backup', async () => {
  const bytes = readFileSync(file);
  const [backup, restore] = await Promise.all(
    ['backup', 'restore'].map((command) => runCli([command, file], { env: source.env })),
  );
  expect(backup).toMatchObject({ status: 2, stderr: expect.stringContaining('already exists') });
  expect(restore).toMatchObject({ status: 2, stderr: expect.stringContaining('not empty') });
  expect(readFileSync(file).equals(bytes)).toBe(true);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(readdirSync(folder).filter((name) => name.endsWith('.partial'))).toEqual([]);
  expect(await answers(source)).toEqual(expected);
});

test.each([
  ['cut short', (bytes) => bytes.subarray(0, -1), 'unexpected end'],
  ['empty', () => '', 'damaged'],
  ['edited', (_, text) => gzipSync(text.replace('TEST-1', 'TEST-2')), 'checksum is wrong'],
  ['without its last line', (_, text) => gzipSync(text.replace(/\{"sha256".*\n$/, '')), 'end is missing'],
  ['another archive', () => gzipSync('select 1;\n'), 'no header'],
  ['of a later format', (_, text) => gzipSync(text.replace(':1,', ':2,')), 'newer version'],
])('a file that is %s is refused', async (_, spoil, cause) => {
  const [bytes, path] = [readFileSync(file), join(scratchFolder(), 'spoilt')];
  writeFileSync(path, spoil(bytes, gunzipSync(bytes).toString()));
  await expect(entriesOf(path)).rejects.toThrow(cause);
});

test.each([
  ['a later release', { migrations: ['9999-later'] }, 'newer version'],
  ['another SECRET_KEY', { secret: { fingerprint: 'another' } }, 'needs the SECRET_KEY'],
])('a backup of %s is refused before anything is made', async (_, change, cause) => {
  const [[header, ...rest], cwd] = [await entriesOf(file), scratchFolder()];
  await writeBackup(join(cwd, 'other'), [[{ ...header, ...change }], rest]);
  expect(await runCli(['restore', 'other'], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(cause),
  });
  expect(existsSync(join(cwd, '.lockwarden'))).toBe(false);
});

// Setting up the embedded database three more times would add nothing but time.
(onServer ? test : test.skip)(
  "a failed restore leaves nothing, and an early release's backup is migrated",
  async () => {
    const [[header], { env }, cwd] = [await entriesOf(file), await blankStorage(), scratchFolder()];
    const id = '00000000-0000-4000-8000-000000000001';
    const early = (owner) => [
      [{ ...header, migrations: ['0001-access'], sequences: {} }],
      [{ table: 'api_key', columns: ['id', 'created_at', 'organization_id', 'name', 'hash', 'prefix', 'scopes'] }],
      [[id, header.createdAt, owner, 'early', 'hash', 'lw', '{}']],
      [{ table: 'organization', columns: ['id', 'created_at', 'name'] }, [id, header.createdAt, 'Early']],
    ];
    await writeBackup(join(cwd, 'orphan'), early(id.replace(/1$/, '2')));
    await writeBackup(join(cwd, 'early'), early(id));
    expect((await runCli(['restore', 'orphan'], { env, cwd })).stderr).toContain('violates foreign key');
    expect(await runCli(['restore', 'early'], { env, cwd })).toMatchObject({ status: 0 });
    const rows = await new TestService(undefined, env).sql('select name, project_ids from api_key');
    expect(rows).toEqual([{ name: 'early', project_ids: null }]);
  },
);
