import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import type { Log } from '../logging/log.js';
import type { QueueCounts, TaskQueue } from './task-queue.js';
import { LEASE_MS, type TaskTicket } from './task.js';

const BATCH = 200;
/** A connection that leaves a command unanswered for this long is replaced. A worker's wait for a job is shorter. */
const SILENCE_MS = 20_000;
const PREFIX = 'lockwarden';

/**
 * All queues add their jobs through one connection. The relay fills them in turn, so with a connection each it would
 * wait out one silence after another.
 */
export class RedisServer {
  readonly sender: Redis;

  constructor(
    readonly url: string,
    private readonly log: Log,
  ) {
    this.sender = new Redis(url, { socketTimeout: SILENCE_MS }).on('error', (error) => this.logError(error));
  }

  queue(name: string): RedisQueue {
    return new RedisQueue(name, this);
  }

  logError(error: Error, queue?: string): void {
    this.log.warn({ err: error, queue }, 'Queue error');
  }

  /** Close the queues first. */
  close(): void {
    this.sender.disconnect();
  }
}

/** A BullMQ queue. Job ids are stable, so a task that is relayed twice is queued only once. */
class RedisQueue implements TaskQueue {
  private readonly queue: Queue<TaskTicket>;
  private worker: Worker<TaskTicket> | undefined;

  constructor(
    readonly name: string,
    private readonly server: RedisServer,
  ) {
    // Finished jobs are removed, because their state is kept in our own tables.
    const defaultJobOptions = { removeOnComplete: true, removeOnFail: true };
    this.queue = new Queue<TaskTicket>(name, {
      connection: server.sender,
      prefix: PREFIX,
      defaultJobOptions,
      // A check that met an outage would leave the queue unusable for good. The workers check the version.
      skipVersionCheck: true,
    });
    // These are the errors of the connection, which has logged them.
    this.queue.on('error', () => undefined);
  }

  /** Makes this process one of the queue's workers. */
  work(concurrency: number, process: (ticket: TaskTicket) => Promise<void>): void {
    const connection = { url: this.server.url, socketTimeout: SILENCE_MS };
    const options = { connection, prefix: PREFIX, concurrency, lockDuration: LEASE_MS, stalledInterval: LEASE_MS / 2 };
    this.worker = new Worker<TaskTicket>(this.name, ({ data }) => process(data), options);
    this.worker.on('error', (error) => this.server.logError(error, this.name));
  }

  room(): number {
    return BATCH;
  }

  async add(tickets: readonly TaskTicket[]): Promise<void> {
    const { name } = this;
    await this.queue.addBulk(
      tickets.map(({ id, attempts }) => ({ name, data: { id, attempts }, opts: { jobId: `${id}-${attempts}` } })),
    );
  }

  async counts(): Promise<QueueCounts> {
    const { waiting = 0, active = 0, delayed = 0 } = await this.queue.getJobCounts('waiting', 'active', 'delayed');
    const [next] = waiting ? await this.queue.getWaiting(0, 0) : [];
    return { waiting, active, delayed, waitingSinceMs: next?.timestamp };
  }

  async close(): Promise<void> {
    await this.worker?.close();
    await this.queue.close();
  }
}
