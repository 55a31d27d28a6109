import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { createServer } from 'node:net';

/** One loopback port that speaks HTTP, or HTTPS while `secure` is set. `answer` gives `[status, headers, body]`. */
export async function startMovingSite(host, tls, answer) {
  const handle = (request, response) => {
    const [status, headers, body] = site.answer(request);
    response.writeHead(status, { connection: 'close', ...headers }).end(body);
  };
  const [plain, secured] = [createHttpServer(handle), createHttpsServer(tls, handle)];
  const server = createServer((socket) => (site.secure ? secured : plain).emit('connection', socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const site = {
    answer,
    secure: false,
    get url() {
      return `${site.secure ? 'https' : 'http'}://${host}:${port}/`;
    },
    close: () => new Promise((resolve) => server.close(resolve)),
  };
  return site;
}

const HTML = { 'content-type': 'text/html' };

/** A site whose `routes` a test can change. Its front page answers 200, and any other path 404. */
export const routed =
  (routes) =>
  ({ url }) =>
    routes[url] ?? (url === '/' ? pageWith() : [404, HTML, 'Not found']);

export const pageWith = (headers = {}, body = '') => [200, { ...HTML, ...headers }, `<!doctype html><body>${body}`];
export const ENV_FILE = [200, { 'content-type': 'text/plain' }, 'APP_KEY=base64:abc\nDB_PASSWORD=hunter2\n'];
