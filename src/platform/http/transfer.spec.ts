import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { BodyReader, closeWhenStalled, whenSent } from './transfer.js';

const MB = 2 ** 20;
let server, client;

/** Sends the start of a request to a server on loopback, and gives the server's side of it. */
async function send(head) {
  server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  client = connect(server.address().port, '127.0.0.1').on('error', () => undefined);
  client.write(`POST / HTTP/1.1\r\nHost: test\r\n${head}`);
  return once(server, 'request');
}
afterEach(() => {
  client.destroy();
  server.close().closeAllConnections();
});

test('a quick start buys no time for a later trickle', async () => {
  const [request] = await send(`Content-Length: ${MB}\r\n\r\n${' '.repeat(MB - 1)}`);
  const reading = new BodyReader(request, MB, { bytes: 1, ms: 50 }).read();
  await expect(reading).rejects.toMatchObject({ kind: 'too-slow' });
});

test('the time that a body waits for the service does not count against its sender', async () => {
  const [request] = await send('Content-Length: 4\r\n\r\nab');
  const body = new BodyReader(request, MB, { bytes: 1, ms: 200 });
  await body.read({ pauseAfter: 1 });
  client.write('cd');
  await setTimeout(500);
  await body.read();
  expect(String(await body.content())).toBe('abcd');
});

test('a body that is cut off is not taken as whole', async () => {
  const [request] = await send('Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n');
  const reading = new BodyReader(request, MB).read({ onProgress: () => client.destroy() });
  await expect(reading).rejects.toThrow('ended before its body had arrived');
});

test('a caller that reads an answer too slowly is disconnected', async () => {
  const [request, response] = await send('\r\n');
  response.end(Buffer.alloc(64 * MB));
  await whenSent(request, response, { bytes: 16 * MB, ms: 10 });
  expect(request.socket.destroyed).toBe(true);
});

test('a stalled stream is closed, but a quiet handler is not', async () => {
  const [request, response] = await send('\r\n');
  closeWhenStalled(response, { bytes: 1, ms: 10 });
  await once(response, 'timeout');
  expect(request.socket.destroyed).toBe(false);
  response.write(Buffer.alloc(64 * MB));
  await once(response, 'close');
  expect(request.socket.destroyed).toBe(true);
});
