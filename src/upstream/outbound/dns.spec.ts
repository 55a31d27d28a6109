import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { nameResolver } from './dns.js';

test('asks the configured server for both kinds of address', async () => {
  const server = createSocket('udp4').on('message', (query, { port, address }) => {
    const question = query.subarray(12, query.indexOf(0, 12) + 5);
    const type = question.at(-3);
    const data = type === 1 ? [10, 1, 0, 1] : [0xfc, ...Array(14).fill(0), 1];
    const header = [query[0], query[1], 0x81, 0x80, 0, 1, 0, 1, 0, 0, 0, 0];
    const answer = [0xc0, 12, 0, type, 0, 1, 0, 0, 0, 0, 0, data.length, ...data];
    server.send(Buffer.from([...header, ...question, ...answer]), port, address);
  });
  await once(server.bind(0, '127.0.0.1'), 'listening');
  try {
    const resolve = nameResolver([`127.0.0.1:${server.address().port}`]);
    expect(await resolve('app.test')).toEqual(['10.1.0.1', 'fc00::1']);
    expect(await resolve('localhost')).toEqual(['127.0.0.1']);
  } finally {
    server.close();
  }
});
