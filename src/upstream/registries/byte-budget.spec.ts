import { setImmediate as nextTurn } from 'node:timers/promises';
import { ByteBudget } from './byte-budget.js';

it('lets only the oldest reader go on past the limit, and the others as room is made', async () => {
  const budget = new ByteBudget(100);
  const [first, second, third] = [{}, {}, {}];
  await budget.hold(first, 40);
  await budget.hold(second, 40);
  const resumed = [];
  void budget.hold(third, 40).then(() => resumed.push('third'));
  void budget.hold(second, 90).then(() => resumed.push('second'));
  await budget.hold(first, 500);
  await nextTurn();
  expect(resumed).toEqual([]);
  budget.release(first);
  await nextTurn();
  expect(resumed).toEqual(['second']);
  budget.release(second);
  await nextTurn();
  expect(resumed).toEqual(['second', 'third']);
});
