import { Queue } from 'bullmq';
import { Redis } from 'ioredis';
import { eventually, TestService } from '../support/service.js';
import { scanNewProject, startReceiver } from '../support/webhook-receiver.js';

let service, receiver;

beforeAll(async () => {
  receiver = await startReceiver();
  service = await TestService.start({ OUTBOUND_ALLOW_CIDRS: '127.0.0.1/32', WEBHOOK_BACKOFF_MS: '1' });
});
afterAll(() => Promise.all([service.dispose(), receiver.close()]));

const statuses = async (hook) => (await hook.log()).map(({ status }) => status);
const scanIds = (hook) => new Set(hook.payloads().map(({ data }) => data.scanId));

it('loses no event to kill -9, whether it was being sent or had only been committed', async () => {
  const hook = await receiver.hook(service.admin, { answer: () => undefined });
  const sending = await scanNewProject(service.admin, 'being sent');
  await eventually(() => expect(hook.received).toHaveLength(1));
  const committed = await scanNewProject(service.admin, 'only committed');
  await service.kill();

  Object.assign(hook, { received: [], answer: (response) => response.end() });
  await service.restart();
  await eventually(async () => expect(await statuses(hook)).toEqual(['delivered', 'delivered']), 45_000);
  expect(scanIds(hook)).toEqual(new Set([sending.scan.id, committed.scan.id]));
  await hook.delete();
});

if (process.env.TEST_REDIS) {
  it('adds the jobs of all queues through one connection, so that one silence is waited out once', async () => {
    const redis = new Redis(service.env.REDIS_URL);
    const monitor = await redis.monitor();
    try {
      const senders = new Map();
      monitor.on('monitor', (_, words, source) => {
        const queue = source !== 'lua' && words.find((word) => /^lockwarden:[\w-]+:id$/.test(word));
        if (queue) senders.set(queue, source);
      });
      const hook = await receiver.hook(service.admin);
      await scanNewProject(service.admin, 'one connection');
      await eventually(async () => expect(await statuses(hook)).toEqual(['delivered']));
      await hook.delete();
      expect(senders.size).toBeGreaterThan(1);
      expect(new Set(senders.values()).size).toBe(1);
    } finally {
      monitor.disconnect();
      redis.disconnect();
    }
  });

  it('loses no event when Redis is emptied while it holds them', async () => {
    const redis = new Redis(service.env.REDIS_URL);
    const [events, deliveries] = ['events', 'deliveries'].map(
      (name) => new Queue(name, { connection: redis, prefix: 'lockwarden' }),
    );
    try {
      const hook = await receiver.hook(service.admin);
      const scans = new Set();
      for (const queue of [deliveries, events]) {
        await queue.pause();
        scans.add((await scanNewProject(service.admin, `held in ${queue.name}`)).scan.id);
        await eventually(async () => expect(await queue.count()).toBeGreaterThan(0));
      }
      expect(hook.received).toEqual([]);
      await redis.flushall();
      await eventually(async () => expect(await statuses(hook)).toEqual(['delivered', 'delivered']), 45_000);
      expect(scanIds(hook)).toEqual(scans);
      await hook.delete();
    } finally {
      await Promise.all([events.close(), deliveries.close()]);
      redis.disconnect();
    }
  });
}

it('gives up on a receiver that is too slow, and applies the address rules at every attempt', async () => {
  const hook = await receiver.hook(service.admin, { answer: () => undefined });
  const lastErrors = async (env) => {
    await service.restart(env);
    await hook.test();
    await eventually(async () => expect((await statuses(hook))[0]).toBe('failed'));
    return (await hook.log())[0].attempts.map(({ statusCode, error }) => [statusCode, error]);
  };
  expect(await lastErrors({ WEBHOOK_TIMEOUT_MS: '100' })).toEqual(
    Array(4).fill([null, expect.stringMatching(/time|within/)]),
  );
  hook.received = [];
  expect(await lastErrors({ OUTBOUND_ALLOW_CIDRS: '' })).toEqual(
    Array(4).fill([null, expect.stringMatching(/OUTBOUND_ALLOW_CIDRS/)]),
  );
  expect(hook.received).toEqual([]);
});
