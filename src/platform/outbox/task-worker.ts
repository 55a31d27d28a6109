import { Inject, SetMetadata } from '@nestjs/common';
import { Database } from '../database/database.js';
import { Log } from '../logging/log.js';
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

interface Handling {
  readonly queue: string;
  /** How many of its tasks one process runs at a time. */
  readonly concurrency: number;
}

export function Handles(task: Task<never>, concurrency: number): ClassDecorator {
  return SetMetadata(Handles, { queue: task.queue, concurrency } satisfies Handling);
}

/** Runs each task at least once, so `handle` must tolerate a repeat. When it throws, the task is tried again later. */
export abstract class TaskWorker<Payload> {
  @Inject(Database)
  protected readonly database!: Database;

  @Inject(Log)
  private readonly taskLog!: Log;

  readonly handling = Reflect.getMetadata(Handles, this.constructor) as Handling;

  protected abstract handle(payload: Payload, context: TaskContext): Promise<Postponed | void>;

  /** Makes one attempt, and never rejects. If the task is to run again, it returns in how many milliseconds. */
  process(ticket: TaskTicket): Promise<number | undefined> {
    return this.claimAndHandle(ticket).catch((error: unknown) => void this.logFailure(error));
  }

  private async claimAndHandle({ id, attempts }: TaskTicket): Promise<number | undefined> {
    const em = this.database.system();
    const attempt = attempts + 1;
    const after = (ms: number): Date => new Date(Date.now() + ms);
    const pending = { id, dueAt: { $ne: null } };
    // Incrementing the attempt count claims the task. If two jobs hold the same ticket, the second changes no row.
    const claim = { attempts: attempt, dueAt: after(LEASE_MS), running: true };
    if (!(await em.nativeUpdate(OutboxTask, { ...pending, attempts }, claim))) return undefined;

    const claimed = { ...pending, attempts: attempt, running: true };
    const postpone = async (ms: number, counted: number): Promise<number> => {
      await em.nativeUpdate(OutboxTask, claimed, { dueAt: after(ms), attempts: counted, running: false });
      return ms;
    };
    // If a heartbeat fails, the worst outcome is that the task is repeated.
    const renew = (): Promise<number> => em.nativeUpdate(OutboxTask, claimed, { dueAt: after(LEASE_MS) });
    const heartbeat = setInterval(() => void renew().catch(() => undefined), LEASE_MS / 4);
    try {
      const { payload, organizationId } = await em.findOneOrFail(OutboxTask, id);
      const postponed = await this.handle(JSON.parse(payload) as Payload, { id, organizationId, attempt });
      if (postponed) return await postpone(postponed.postponeMs, attempts);
      await em.nativeUpdate(OutboxTask, { id }, { dueAt: null, running: false });
      return undefined;
    } catch (error) {
      this.logFailure(error);
      return await postpone(Math.min(1000 * 2 ** attempts, MAX_BACKOFF_MS), attempt);
    } finally {
      clearInterval(heartbeat);
    }
  }

  private logFailure(error: unknown): void {
    this.taskLog.error({ err: error, job: this.handling.queue }, 'Job failed');
  }
}
