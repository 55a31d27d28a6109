import { DeliveryLimiter } from './delivery-limiter.js';

const NOW = 1_000_000;
const acquire = (limiter, count, now = NOW) => Array.from({ length: count }, () => limiter.acquire(now));

it('allows four requests at once, and spaces out the retries of the rest', () => {
  const limiter = new DeliveryLimiter(0);
  expect(acquire(limiter, 7)).toEqual([0, 0, 0, 0, 50, 100, 150]);
  limiter.release();
  expect(acquire(limiter, 1)).toEqual([0]);
});

it('spaces a burst so that each delivery gets a slot on its first retry', () => {
  const limiter = new DeliveryLimiter(1000);
  const waits = acquire(limiter, 20);
  limiter.release();
  for (const wait of waits.slice(1)) {
    expect(limiter.acquire(NOW + wait)).toBe(0);
    limiter.release();
  }
  expect(waits.at(-1)).toBeGreaterThanOrEqual(19_000);
});

it('delays every delivery during a pause, for five minutes at most', () => {
  const limiter = new DeliveryLimiter(0);
  limiter.pause(NOW, 3_600_000);
  expect(acquire(limiter, 2)).toEqual([300_000, 300_000]);
  expect(limiter.acquire(NOW + 300_000)).toBe(0);
});
