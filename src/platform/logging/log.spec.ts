import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { logOutput } from './log.js';

it('drops the lines that a stuck reader cannot take, and counts them once it reads again', async () => {
  const stream = new PassThrough();
  const lost = [];
  const output = logOutput(stream, (lines) => lost.push(lines));
  const line = `${'x'.repeat(1024 * 1024 - 1)}\n`;
  for (let count = 0; count < 20; count += 1) output.write(line);
  expect(lost).toEqual([]);

  await once(stream.resume(), 'drain');
  expect(lost).toEqual([4]);
});
