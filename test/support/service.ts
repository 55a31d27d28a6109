import { setTimeout } from 'node:timers/promises';
import { ADMIN, DEFAULTS } from './service-defaults.js';
import { ServiceProcess } from './service-process.js';
import { createStorage, query, scratchFolder } from './storage.js';

export { ADMIN };

/** Calls the API with fixed headers. Answers are `{ status, headers, text, body }`, with `body` parsed when JSON. */
export class Client {
  constructor(
    readonly service,
    readonly headers = {},
  ) {}

  async request(method, path, body, headers = {}) {
    const isRaw = body === undefined || typeof body === 'string' || ArrayBuffer.isView(body);
    const response = await fetch(this.service.url + path, {
      method,
      headers: { ...(body !== undefined && { 'content-type': 'application/json' }), ...this.headers, ...headers },
      body: isRaw ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = text !== '' && /json/.test(response.headers.get('content-type'));
    return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : undefined };
  }

  get = (path, headers) => this.request('GET', path, undefined, headers);
  post = (path, body, headers) => this.request('POST', path, body, headers);
  put = (path, body, headers) => this.request('PUT', path, body, headers);
  patch = (path, body, headers) => this.request('PATCH', path, body, headers);
  delete = (path, headers) => this.request('DELETE', path, undefined, headers);
}

/** The built service in a process of its own, on storage of its own. A start takes seconds: see shared-service.ts. */
export class TestService {
  process;
  /** The `email`, `password` and `key` of the owner that the tests act as. */
  owner = ADMIN;
  admin = this.withKey(ADMIN.key);
  readonly anonymous = new Client(this);

  constructor(
    readonly storage,
    public env,
  ) {}

  static async start(env = {}, storageOptions = {}) {
    const storage = await createStorage(storageOptions);
    const service = new TestService(storage, { ...DEFAULTS, TMPDIR: scratchFolder(), ...storage.env, ...env });
    await service.restart().catch(async (error) => {
      await storage.remove();
      throw error;
    });
    return service;
  }

  get url() {
    return this.process.url;
  }

  /** The structured log of the current process. */
  get log() {
    const lines = this.process.stderr.split('\n').slice(0, -1);
    return lines.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line));
  }

  withKey(key) {
    return new Client(this, { authorization: `Bearer ${key}` });
  }

  async withScopes(...scopes) {
    return this.withKey((await this.admin.post('/api/api-keys', { name: 'test', scopes })).body.key);
  }

  /** Stops the process if it runs, and starts another on the same data. */
  async restart(env = {}) {
    await this.process?.stop();
    this.env = { ...this.env, ...env };
    this.process = new ServiceProcess(this.env);
    await this.process.ready();
  }

  kill() {
    return this.process.stop('SIGKILL');
  }

  /** Runs SQL behind the service's back, whether or not it runs. */
  async sql(text, values) {
    if (this.env.DATABASE_URL) return query({ connectionString: this.env.DATABASE_URL }, text, values);
    const { reachEmbedded } = await import('../../dist/src/platform/database/embedded/reach-embedded.js');
    const database = await reachEmbedded(this.env.DATA_DIR);
    try {
      return await query(database.clientConfig, text, values);
    } finally {
      await database.close();
    }
  }

  /** Ends the process and removes its data. */
  async dispose() {
    await this.kill();
    await this.storage.remove();
  }
}

/** Starts a service that must refuse to run, and gives its reason. */
export async function refusalOf(env, cwd) {
  const refused = new ServiceProcess(env, cwd);
  expect(await refused.exited).toBe(2);
  expect(refused.stdout).toBe('');
  expect(refused.stderr).not.toMatch(/\n\s+at /);
  return refused.stderr;
}

/** Repeats a check until it stops throwing, less often as time passes, since each try costs the service work. */
export async function eventually(check, timeoutMs = 30_000) {
  const began = Date.now();
  for (;;) {
    try {
      return await check();
    } catch (error) {
      const waited = Date.now() - began;
      if (waited > timeoutMs) throw error;
      await setTimeout(Math.min(50 + waited / 10, 250));
    }
  }
}
