import { connect } from 'node:net';
import { gzipSync } from 'node:zlib';
import { startLoopbackServer } from '../../../test/support/loopback-server.js';
import { parseCidr } from '../../core/network/cidr.js';
import { connectDirectly } from './connect.js';
import { GuardedClient } from './guarded-client.js';

const NAMES = {
  'a.test': ['10.1.0.1'],
  'b.test': ['10.1.0.2'],
  'half-down.test': ['10.1.0.99', '10.1.0.1'],
  'mixed.test': ['10.1.0.1', 'fc00::1'],
};
let site, connections;

/** Whichever address is asked for, the connection goes to the test's own server. */
const guarded = (options = {}) =>
  new GuardedClient({
    allowCidrs: [parseCidr('10.1.0.0/16')],
    resolve: async (name) => NAMES[name] ?? Promise.reject(new Error('ENOTFOUND')),
    openSocket: async (address, port, signal) => {
      connections.push(`${address}:${port}`);
      if (address === '10.1.0.99') throw new Error('down');
      return connectDirectly('127.0.0.1', site.server.address().port, signal);
    },
    ...options,
  });

beforeEach(async () => {
  connections = [];
  site = await startLoopbackServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://site.test');
    if (pathname === '/go')
      response
        .writeHead(Number(searchParams.get('status') ?? 302), { location: searchParams.get('to') ?? '/go' })
        .end();
    else if (pathname === '/bomb')
      response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(Buffer.alloc(2e6)));
    else if (pathname === '/unframed') request.socket.write('HTTP/1.0 200 OK\r\n\r\nnever ends');
    else if (pathname === '/slow') response.write('never ends');
    else if (pathname === '/cut') response.writeHead(200, { 'content-length': 9 }).write('x', () => response.destroy());
    else if (pathname !== '/silent') request.pipe(response.setHeader('x-method', request.method));
  });
});
afterEach(() => site.close());

test('connects to the checked address and keeps the name for Host', async () => {
  const response = await guarded().request({ url: 'http://a.test:81/x?y', method: 'POST', body: 'é' });
  expect([response.status, String(response.body), connections]).toEqual([200, 'é', ['10.1.0.1:81']]);
  expect(site.requests).toMatchObject([{ url: '/x?y', headers: { host: 'a.test:81', 'content-length': '2' } }]);
});

test('tries the next address of a name', async () => {
  expect((await guarded().request({ url: 'http://half-down.test' })).status).toBe(200);
});

test.each([
  ...[
    'mixed.test',
    '127.1',
    '0x7f000001',
    '2130706433',
    '0177.0.0.1',
    '127.0.0.1.',
    '①②⑦.0.0.1',
    '0',
    '[::1]',
    '[::ffff:127.0.0.1]',
    'user:secret@a.test',
  ].map((host) => `http://${host}/secret`),
  'ftp://a.test/secret',
  'secret',
])('refuses %s without connecting', async (url) => {
  const message = expect.not.stringContaining('secret');
  await expect(guarded().checkUrl(url)).rejects.toMatchObject({ kind: 'invalid', message });
  await expect(guarded().request({ url })).rejects.toMatchObject({ fault: 'address', message });
  expect(connections).toEqual([]);
});

test('a name that does not resolve may be stored, and fails when used', async () => {
  await guarded().checkUrl('https://later.test');
  await expect(guarded().request({ url: 'https://later.test' })).rejects.toThrow('could not be resolved');
});

test('checks a name again at each redirect', async () => {
  const answers = [['10.1.0.1'], ['10.2.0.1']];
  const client = guarded({ resolve: async () => answers.shift() });
  await expect(client.request({ url: 'http://a.test/go?to=/', maxRedirects: 1 })).rejects.toThrow('is refused');
  expect(connections).toEqual(['10.1.0.1:80']);
});

test.each([
  ['/', true],
  ['http://b.test/', false],
  ['http://a.test:81/', false],
])('after a redirect to %s, credentials are sent: %s', async (to, sent) => {
  const headers = { Authorization: 'Basic x', 'X-Key': 'k' };
  await guarded().request({ url: `http://a.test/go?to=${to}`, headers, maxRedirects: 1 });
  expect(['authorization', 'x-key'].map((name) => name in site.requests[1].headers)).toEqual([sent, sent]);
});

test.each([
  [303, 'GET', ''],
  [307, 'POST', 'x'],
])('a POST redirected with %i goes on as %s', async (status, method, body) => {
  const url = `http://a.test/go?to=/&status=${status}`;
  const response = await guarded().request({ url, method: 'POST', body: 'x', maxRedirects: 1 });
  expect([response.headers['x-method'], String(response.body)]).toEqual([method, body]);
});

test('follows no redirect unless asked', async () => {
  expect((await guarded().request({ url: 'http://a.test/go' })).status).toBe(302);
});

test.each([
  ['/go', 'redirect', { maxRedirects: 3 }],
  ['/bomb', 'too-large', {}],
  ['/cut', 'network', {}],
  ['/slow', 'timeout', { timeoutMs: 100 }],
  ['/unframed', 'timeout', { timeoutMs: 100 }],
  ['/silent', 'timeout', { timeoutMs: 100 }],
  ['/', 'cancelled', { signal: AbortSignal.abort() }],
])('%s ends as %s, with no path in the message', async (path, fault, options) => {
  const failure = guarded().request({ url: `http://a.test${path}?secret`, ...options });
  await expect(failure).rejects.toMatchObject({ fault, message: expect.not.stringContaining('secret') });
});

test('the deadline covers a resolver that hangs', async () => {
  const client = guarded({ resolve: () => new Promise(() => {}) });
  await expect(client.request({ url: 'http://a.test', timeoutMs: 50 })).rejects.toMatchObject({ fault: 'timeout' });
});

test('asks a proxy for the checked address, and for no refused one', async () => {
  const tunnels = [];
  site.server.on('connect', (request, socket) => {
    tunnels.push([request.url, request.headers['proxy-authorization']]);
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(connect(site.server.address().port, '127.0.0.1').on('error', () => {})).pipe(socket);
  });
  const client = guarded({ proxy: 'http://u:p@proxy.test:3128' });
  expect((await client.request({ url: 'http://a.test/' })).status).toBe(200);
  await expect(client.request({ url: 'http://mixed.test/' })).rejects.toThrow('is refused');
  expect([connections, tunnels]).toEqual([['proxy.test:3128'], [['10.1.0.1:80', 'Basic dTpw']]]);
  expect(site.requests[0].headers).not.toHaveProperty('proxy-authorization');
});
