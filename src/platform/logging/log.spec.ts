import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { jest } from '@jest/globals';
import { Log, logOutput } from './log.js';

afterEach(() => jest.useRealTimers());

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

it('writes a repeating error ten times a minute and counts the rest, and a different one at once', () => {
  jest.useFakeTimers();
  const lines = [];
  const stream = Object.assign(new PassThrough(), { write: (line) => lines.push(JSON.parse(line)) });
  const log = new Log({ logLevel: 'info' }, stream);
  const written = () => lines.splice(0).map(({ err, omitted }) => [err.message, omitted]);

  for (let port = 0; port < 1000; port++) log.error({ err: new Error(`refused on ${port}`) }, 'Failed');
  log.error({ err: new Error('full') }, 'Failed');
  expect(written().slice(9)).toEqual([
    ['refused on 9', undefined],
    ['full', undefined],
  ]);
  jest.advanceTimersByTime(60_000);
  log.error({ err: new Error('refused on 1') }, 'Failed');
  expect(written()).toEqual([
    ['refused on 0', 990],
    ['refused on 1', undefined],
  ]);
});
