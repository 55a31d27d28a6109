import { Processor, WorkerHost } from '@nestjs/bullmq';
import { Inject } from '@nestjs/common';
import type { Job } from 'bullmq';
import { Database } from '../database/database.js';
import { OutboxTask } from './outbox-task.entity.js';
import { LEASE_MS, type Task, type TaskTicket } from './task.js';

const MAX_BACKOFF_MS = 300_000;

export interface TaskContext {
  /** The task's id, which is the same on every attempt. */
  readonly id: string;
  readonly organizationId: string;
  /** The attempt's number, from 1. It rises when a handler throws or its process dies, so a handler can give up. */
  readonly attempt: number;
}

/** A handler returns this when the task cannot be done yet. The task runs again later, and no attempt is counted. */
export interface Postponed {
  readonly postponeMs: number;
}

export function Handles(task: Task<never>, concurrency: number): ClassDecorator {
  return Processor(task.queue, { concurrency, lockDuration: LEASE_MS, stalledInterval: LEASE_MS / 2 });
}

/** Runs each task at least once, so `handle` must tolerate a repeat. When it throws, the task is tried again later. */
export abstract class TaskWorker<Payload> extends WorkerHost {
  @Inject(Database)
  protected readonly database!: Database;

  protected abstract handle(payload: Payload, context: TaskContext): Promise<Postponed | void>;

  async process({ data: { id, attempts } }: Job<TaskTicket>): Promise<void> {
    const em = this.database.system();
    const attempt = attempts + 1;
    const after = (ms: number): Date => new Date(Date.now() + ms);
    const pending = { id, dueAt: { $ne: null } };
    // Incrementing the attempt count claims the task. If two jobs hold the same ticket, the second changes no row.
    if (!(await em.nativeUpdate(OutboxTask, { ...pending, attempts }, { attempts: attempt, dueAt: after(LEASE_MS) }))) {
      return;
    }

    const postpone = (ms: number, counted = attempt): Promise<number> =>
      em.nativeUpdate(OutboxTask, { ...pending, attempts: attempt }, { dueAt: after(ms), attempts: counted });
    // If a heartbeat fails, the worst outcome is that the task is repeated.
    const heartbeat = setInterval(() => void postpone(LEASE_MS).catch(() => undefined), LEASE_MS / 4);
    try {
      const { payload, organizationId } = await em.findOneOrFail(OutboxTask, id);
      const postponed = await this.handle(JSON.parse(payload) as Payload, { id, organizationId, attempt });
      if (postponed) await postpone(postponed.postponeMs, attempts);
      else await em.nativeUpdate(OutboxTask, { id }, { dueAt: null });
    } catch (error) {
      await postpone(Math.min(1000 * 2 ** attempts, MAX_BACKOFF_MS));
      throw error;
    } finally {
      clearInterval(heartbeat);
    }
  }
}
