import { AsyncResource } from 'node:async_hooks';
import { Injectable, type BeforeApplicationShutdown, type OnApplicationBootstrap } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { Interval } from '@nestjs/schedule';
import { HOUR_MS } from '../../core/model/units.js';
import { Settings } from '../config/settings.js';
import { Database } from '../database/database.js';
import { BackgroundTasks } from '../jobs/background-tasks.js';
import { Poller } from '../jobs/poller.js';
import { Log } from '../logging/log.js';
import { OutboxTask } from './outbox-task.entity.js';
import { hasDueTask, type Room, takeDue } from './outbox.queries.js';
import type { RedisServer } from './redis-queue.js';
import { LocalQueue, type TaskQueue } from './task-queue.js';
import { TaskWorker } from './task-worker.js';
import type { TaskTicket } from './task.js';

const KEPT_MS = 72 * HOUR_MS;
/** Tasks that fall due within one such step share a timer. */
const TIMER_STEP_MS = 50;
/** A task that is due later than this is left to the poller. */
const LONGEST_TIMER_MS = 10_000;

/**
 * Hands due tasks to this process's workers, or to Redis if there is one. It knows when the tasks that this process
 * adds or postpones are due, and learns of all others from the poller.
 */
@Injectable()
export class OutboxRelay implements OnApplicationBootstrap, BeforeApplicationShutdown {
  readonly queues: TaskQueue[] = [];
  private readonly timers = new Set<number>();
  private redis: RedisServer | undefined;
  private wanted = false;
  private relaying = false;
  /** It is bound, so that tasks do not inherit the context of the transaction that woke the relay. */
  private readonly wake = AsyncResource.bind((): void => void this.relay());

  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
    private readonly background: BackgroundTasks,
    private readonly poller: Poller,
    private readonly discovery: DiscoveryService,
    private readonly log: Log,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    const { redisUrl } = this.settings;
    if (redisUrl) this.redis = new (await import('./redis-queue.js')).RedisServer(redisUrl, this.log);
    for (const provider of new Set(this.discovery.getProviders().map(({ instance }): unknown => instance))) {
      if (provider instanceof TaskWorker) this.queues.push(this.queueFor(provider));
    }
    if (this.settings.role === 'api') return;
    this.poller.add({
      name: 'wake the outbox relay',
      when: () => this.rooms().length > 0 && hasDueTask(this.rooms()),
      run: () => this.relay(),
    });
    this.watchCommits();
    this.wake();
  }

  async beforeApplicationShutdown(): Promise<void> {
    await Promise.all(this.queues.map((queue) => queue.close()));
    this.redis?.close();
  }

  @Interval(HOUR_MS)
  prune(): Promise<void> {
    const done = { dueAt: null, createdAt: { $lt: new Date(Date.now() - KEPT_MS) } };
    return this.background.run('prune the outbox', () => this.database.system().nativeDelete(OutboxTask, done));
  }

  private queueFor(worker: TaskWorker<unknown>): TaskQueue {
    const { queue: name, concurrency } = worker.handling;
    const process = async (ticket: TaskTicket): Promise<void> => {
      const againInMs = await worker.process(ticket);
      if (againInMs !== undefined) this.wakeAt(Date.now() + Math.max(againInMs, TIMER_STEP_MS));
    };
    if (!this.redis) return new LocalQueue(name, concurrency, process, this.wake);
    const queue = this.redis.queue(name);
    if (this.settings.role !== 'api') queue.work(concurrency, process);
    return queue;
  }

  private watchCommits(): void {
    const dueTimes = new WeakMap<object, Set<number>>();
    this.database.orm.em.getEventManager().registerSubscriber({
      afterCreate: ({ em, entity }) => {
        if (!(entity instanceof OutboxTask) || !entity.dueAt) return;
        dueTimes.set(em, (dueTimes.get(em) ?? new Set<number>()).add(entity.dueAt.getTime()));
      },
      afterTransactionCommit: ({ em }) => {
        for (const time of dueTimes.get(em) ?? []) this.wakeAt(time);
        dueTimes.delete(em);
      },
    });
  }

  private wakeAt(time: number): void {
    const now = Date.now();
    if (time <= now) return this.wake();
    const step = Math.ceil(time / TIMER_STEP_MS) * TIMER_STEP_MS;
    if (step - now > LONGEST_TIMER_MS || this.timers.has(step)) return;
    this.timers.add(step);
    // A timer can fire a moment early by the wall clock, and is then set again.
    setTimeout(() => {
      this.timers.delete(step);
      this.wakeAt(step);
    }, step - now).unref();
  }

  /** Calls that come during a batch share the next one. */
  private async relay(): Promise<void> {
    this.wanted = true;
    if (this.relaying) return;
    this.relaying = true;
    while (this.wanted) {
      this.wanted = false;
      await this.background.run('relay the outbox', () => this.relayBatch());
    }
    this.relaying = false;
  }

  private async relayBatch(): Promise<void> {
    const rooms = this.rooms();
    if (rooms.length === 0) return;
    const due = await takeDue(this.database.system(), rooms);
    for (const queue of this.queues) {
      const tickets = due.filter((ticket) => ticket.queue === queue.name);
      if (tickets.length === 0) continue;
      await queue.add(tickets);
      if (rooms.some(([name, size]) => name === queue.name && size === tickets.length)) this.wanted = true;
    }
  }

  private rooms(): Room[] {
    return this.queues.map((queue): Room => [queue.name, queue.room()]).filter(([, size]) => size > 0);
  }
}
