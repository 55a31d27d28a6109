import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { createAuthority } from '../support/certificates.js';
import { runCli } from '../support/cli.js';
import { startLoopbackServer } from '../support/loopback-server.js';
import { scratchFolder } from '../support/storage.js';

const HOST = 'lockwarden.test';
const cwd = scratchFolder();
const resolver = join(scratchFolder(), 'resolver.cjs');
let authority, service, proxy, tunnels;

const sbom = (env, host = HOST) =>
  runCli(['sbom'], {
    cwd,
    env: {
      LOCKWARDEN_URL: `https://${host}:${service.address().port}`,
      LOCKWARDEN_API_KEY: 'the-key',
      NODE_EXTRA_CA_CERTS: authority.caFile,
      NODE_OPTIONS: `--require ${JSON.stringify(resolver)}`,
      ...env,
    },
  });

beforeAll(async () => {
  writeFileSync(join(cwd, 'package.json'), '{"dependencies":{"a":"1.0.0"}}');
  // Every name resolves to loopback, so that a call which misses the proxy stays on this machine.
  writeFileSync(
    resolver,
    "const dns = require('node:dns'), { lookup } = dns; dns.lookup = (_, ...rest) => lookup('127.0.0.1', ...rest);",
  );
  authority = createAuthority();
  service = createServer(authority.good(`${HOST},DNS:localhost`), async (request, response) => {
    const { format } = await json(request);
    response.end(JSON.stringify({ bomFormat: format, key: request.headers.authorization }));
  });
  await once(service.listen(0, '127.0.0.1'), 'listening');
  proxy = await startLoopbackServer((_, response) => response.writeHead(405).end());
  proxy.server.on('connect', ({ url, headers }, client) => {
    tunnels.push({ url, headers });
    client.on('error', () => undefined);
    if (headers['proxy-authorization'] !== `Basic ${btoa('me:s3cret')}`) return client.end('HTTP/1.1 403 No\r\n\r\n');
    const upstream = connect(service.address().port, '127.0.0.1').on('error', () => client.destroy());
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(upstream).pipe(client);
  });
});
beforeEach(() => void (tunnels = []));
afterAll(async () => {
  service.close();
  await proxy.close();
  authority.remove();
});

const proxyAs = (login) => proxy.url.replace('//', `//${login}@`);

test('reaches the service through HTTPS_PROXY, which does not see the key', async () => {
  const { status, stdout } = await sbom({ HTTPS_PROXY: proxyAs('me:s3cret') });
  expect([status, JSON.parse(stdout)]).toEqual([0, { bomFormat: 'cyclonedx', key: 'Bearer the-key' }]);
  expect(tunnels).toMatchObject([{ url: `${HOST}:${service.address().port}` }]);
  expect(JSON.stringify(tunnels)).not.toContain('the-key');
});

test('goes directly to a host in NO_PROXY, and to loopback', async () => {
  const HTTPS_PROXY = proxyAs('me:s3cret');
  expect((await sbom({ HTTPS_PROXY, NO_PROXY: 'other.example, .test' })).status).toBe(0);
  expect((await sbom({ HTTPS_PROXY }, 'localhost')).status).toBe(0);
  expect(tunnels).toEqual([]);
});

test("names the proxy's settings when it refuses, and not its password", async () => {
  const { status, stderr } = await sbom({ https_proxy: proxyAs('me:wr0ng') });
  expect([status, stderr]).toEqual([2, expect.stringMatching(/403.*HTTPS_PROXY/)]);
  expect(stderr).not.toContain('wr0ng');
});
