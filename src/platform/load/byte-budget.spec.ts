import { setImmediate } from 'node:timers/promises';
import { ByteBudget } from './byte-budget.js';

test('admits requests in order of arrival, as capacity is released', async () => {
  const budget = new ByteBudget({ bytes: 10, waiters: 2 }, 'uploads');
  const first = await budget.take(8);
  const admitted = [];
  for (const bytes of [5, 1]) void budget.take(bytes).then(() => admitted.push(bytes));
  await expect(budget.take(1)).rejects.toThrow('The service is busy with too many uploads; try again shortly.');
  expect(admitted).toEqual([]);
  first.keep(5);
  first.keep(5);
  await setImmediate();
  expect(admitted).toEqual([5]);
  first.keep(0);
  await setImmediate();
  expect(admitted).toEqual([5, 1]);
});

test('a request that waits too long is refused, and does not block later ones', async () => {
  const budget = new ByteBudget({ bytes: 10, waiters: 2, waitMs: 1 }, 'uploads');
  await budget.take(8);
  const outcomes = await Promise.allSettled([budget.take(50), budget.take(2)]);
  expect(outcomes).toMatchObject([{ reason: { kind: 'unavailable' } }, { status: 'fulfilled' }]);
});

test('a request that comes back goes before those that arrived after it', async () => {
  const budget = new ByteBudget({ bytes: 1, waiters: 3 }, 'audits');
  const running = await budget.take(1, 0);
  const admitted = [];
  const requests = [2, 3, 1].map(async (arrivedAt) => {
    const share = await budget.take(1, arrivedAt);
    admitted.push(arrivedAt);
    share.keep(0);
  });
  running.keep(0);
  await Promise.all(requests);
  expect(admitted).toEqual([1, 2, 3]);
});
