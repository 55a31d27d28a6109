import { Queue, Worker } from 'bullmq';
import type { Log } from '../logging/log.js';
import type { QueueCounts, TaskQueue } from './task-queue.js';
import { LEASE_MS, type TaskTicket } from './task.js';

const BATCH = 200;
/** A connection that leaves a command unanswered for this long is replaced. A worker's wait for a job is shorter. */
const SILENCE_MS = 20_000;

/** A BullMQ queue. Job ids are stable, so a task that is relayed twice is queued only once. */
export class RedisQueue implements TaskQueue {
  private readonly options;
  private readonly queue: Queue<TaskTicket>;
  private worker: Worker<TaskTicket> | undefined;

  constructor(
    readonly name: string,
    url: string,
    private readonly log: Log,
  ) {
    this.options = { connection: { url, socketTimeout: SILENCE_MS }, prefix: 'lockwarden' };
    // Finished jobs are removed, because their state is kept in our own tables.
    const defaultJobOptions = { removeOnComplete: true, removeOnFail: true };
    this.queue = new Queue<TaskTicket>(name, { ...this.options, defaultJobOptions });
    this.queue.on('error', (error) => this.logError(error));
  }

  /** Makes this process one of the queue's workers. */
  work(concurrency: number, process: (ticket: TaskTicket) => Promise<void>): void {
    const options = { ...this.options, concurrency, lockDuration: LEASE_MS, stalledInterval: LEASE_MS / 2 };
    this.worker = new Worker<TaskTicket>(this.name, ({ data }) => process(data), options);
    this.worker.on('error', (error) => this.logError(error));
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

  private logError(error: Error): void {
    this.log.warn({ err: error, queue: this.name }, 'Queue error');
  }
}
