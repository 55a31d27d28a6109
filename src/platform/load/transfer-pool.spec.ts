import { TransferPool } from './transfer-pool.js';

test('evicts the oldest of the other transfers, and only as many as it must', () => {
  const evicted = [];
  const [a, b, c, d] = [...'abcd'].map((name) => ({ evict: () => evicted.push(name) }));
  const pool = new TransferPool(10);
  for (const transfer of [a, b, c]) pool.hold(transfer, 3);
  pool.hold(a, 4);
  expect(evicted).toEqual([]);
  pool.hold(a, 5);
  expect(evicted).toEqual(['b']);
  pool.release(b);
  pool.release(c);
  pool.hold(d, 5);
  expect(evicted).toEqual(['b']);
  pool.hold(d, 50);
  expect(evicted).toEqual(['b', 'a']);
});
