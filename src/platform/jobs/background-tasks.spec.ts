import { BackgroundTasks } from './background-tasks.js';

function setUp(role = 'all') {
  const logged = [];
  return {
    logged,
    background: new BackgroundTasks({ role }, { error: ({ task, err }) => logged.push(`${task}: ${err.message}`) }),
  };
}
const failing = (message) => () => {
  throw new Error(message);
};

test('a failure is logged, and the task runs again', async () => {
  const { background, logged } = setUp();
  await background.run('poll', failing('away'));
  await background.run('poll', failing('full'));
  expect(logged).toEqual(['poll: away', 'poll: full']);
});

test('a task never overlaps itself, is awaited by shutdown and does not start after it', async () => {
  const { background } = setUp();
  let finished = 0;
  const work = () => new Promise(setImmediate).then(() => finished++);
  void background.run('poll', work);
  void background.run('poll', work);
  await background.onModuleDestroy();
  expect(finished).toBe(1);
  await background.run('other', work);
  expect(finished).toBe(1);
});

test('the api role leaves background work to the workers', async () => {
  const { background, logged } = setUp('api');
  await background.run('sync', failing('ran'));
  await background.runInEveryRole('poll', failing('ran'));
  expect(logged).toEqual(['poll: ran']);
});
