import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { startLoopbackServer } from '../../../test/support/loopback-server.js';
import { retryAfterMs } from '../../core/network/http.js';
import { OperatorHttpClient } from './operator-http-client.js';

let open = [];
let http;
const closedLater = (thing) => (open.push(thing), thing);
const serve = async (handle) => closedLater(await startLoopbackServer(handle));
const withLogin = (url, login = 'ci:s3cret') => url.replace('//', `//${login}@`);

beforeEach(() => {
  http = closedLater(new OperatorHttpClient({ env: {}, backoffMs: 1 }));
});
afterEach(async () => {
  await Promise.all(open.map((thing) => thing.close()));
  open = [];
});

describe('OperatorHttpClient', () => {
  it('decodes gzip, buffered and streamed', async () => {
    const { url } = await serve((_, res) => res.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('hello')));
    expect(String((await http.get(url)).body)).toBe('hello');
    expect(await text((await http.stream(url)).body)).toBe('hello');
  });

  it('hands back the status and headers of a conditional request', async () => {
    const { url } = await serve((req, res) =>
      res.writeHead(304, { etag: req.headers['if-none-match'], 'content-encoding': 'gzip' }).end(),
    );
    const options = { headers: { 'if-none-match': '"a"' } };
    const response = await http.stream(url, options);
    response.body.destroy();
    expect(response).toMatchObject({ status: 304, headers: { etag: '"a"' } });
    expect((await http.get(url, options)).body).toHaveLength(0);
  });

  it('caps the size after decompression', async () => {
    const bomb = gzipSync(Buffer.alloc(5_000_000));
    const { url } = await serve((_, res) => res.writeHead(200, { 'content-encoding': 'gzip' }).end(bomb));
    await expect(http.get(url, { maxBytes: 100_000 })).rejects.toMatchObject({ fault: 'too-large' });
  });

  it('fails a truncated stream instead of ending it', async () => {
    const cut = await serve((_, res) =>
      res.writeHead(200, { 'content-length': 99 }).write('part', () => res.destroy()),
    );
    await expect(http.stream(cut.url).then(({ body }) => text(body))).rejects.toMatchObject({ fault: 'network' });
    const gzip = await serve((_, res) =>
      res.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('hello').subarray(0, 14)),
    );
    await expect(text((await http.stream(gzip.url)).body)).rejects.toMatchObject({ fault: 'malformed' });
  });

  it('sends the login of a URL to its own origin and to no other', async () => {
    const other = await serve((_, res) => res.end('there'));
    const home = await serve((req, res) => res.writeHead(302, { location: req.url === '/' ? '/b' : other.url }).end());
    expect(String((await http.get(withLogin(home.url, 'ci:p%40ss%'))).body)).toBe('there');
    const basic = `Basic ${btoa('ci:p@ss%')}`;
    expect(home.requests.map(({ headers }) => headers.authorization)).toEqual([basic, basic]);
    expect(other.requests[0].headers.authorization).toBeUndefined();
  });

  it('ends a redirect loop, showing no secret', async () => {
    const { url } = await serve((_, res) => res.writeHead(307, { location: '/' }).end());
    await expect(http.get(`${withLogin(url)}/s3cret?key=s3cret`)).rejects.toMatchObject({
      message: `${url} redirected more than 5 times.`,
    });
  });

  it('retries a dropped connection and a 503', async () => {
    const steps = [(res) => res.destroy(), (res) => res.writeHead(503).end(), (res) => res.end('ok')];
    const { url } = await serve((_, res) => steps.shift()(res));
    expect(String((await http.get(url)).body)).toBe('ok');
  });

  it('waits as long as Retry-After says', async () => {
    let opensAt;
    const { url, requests } = await serve((_, res) => {
      opensAt ??= Date.now() + 900;
      res.writeHead(Date.now() < opensAt ? 429 : 200, { 'retry-after': '1' }).end();
    });
    expect((await http.get(url)).status).toBe(200);
    expect(requests).toHaveLength(2);
  });

  it('hands back a 429 whose wait would pass the deadline', async () => {
    const { url, requests } = await serve((_, res) => res.writeHead(429, { 'retry-after': '3600' }).end());
    expect((await http.get(url)).status).toBe(429);
    expect(requests).toHaveLength(1);
  });

  it('reads Retry-After as a date', () => {
    expect(retryAfterMs('Thu, 01 Jan 1970 00:00:05 GMT', 1000)).toBe(4000);
    expect(retryAfterMs('soon', 0)).toBeUndefined();
  });

  it('applies the deadline to the body too', async () => {
    const { url } = await serve((_, res) => res.write('never ends'));
    await expect(http.get(url, { deadlineMs: 100 })).rejects.toMatchObject({ fault: 'timeout' });
  });

  it('cancels what is under way when closed', async () => {
    const { url } = await serve(() => http.close());
    await expect(http.get(url)).rejects.toMatchObject({ fault: 'cancelled' });
  });

  it('goes through the proxy, except to loopback', async () => {
    const target = await serve((_, res) => res.end('ok'));
    const proxy = await serve((req, res) => (tunnels.push(req.url), res.end('ok')));
    const tunnels = [];
    proxy.server.on('connect', (req, socket) => {
      tunnels.push(req.url);
      const onward = connect(Number(new URL(target.url).port), '127.0.0.1');
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket
        .on('error', () => onward.destroy())
        .pipe(onward)
        .on('error', () => socket.destroy())
        .pipe(socket);
    });
    const client = closedLater(new OperatorHttpClient({ env: { HTTP_PROXY: proxy.url } }));
    await client.get(target.url);
    expect(tunnels).toEqual([]);
    // Loopback under a spelling that is not exempt, so that nothing else is contacted even if the proxy were skipped.
    expect(String((await client.get(target.url.replace('127.0.0.1', '[::ffff:127.0.0.1]'))).body)).toBe('ok');
    expect(tunnels).toHaveLength(1);
  });
});
