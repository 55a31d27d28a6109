import type { TaskTicket } from './task.js';

export interface QueueCounts {
  readonly waiting: number;
  readonly active: number;
  readonly delayed: number;
  /** When the next waiting task began to wait. */
  readonly waitingSinceMs: number | undefined;
}

/** Brings the tasks of one kind from the relay to a worker. */
export interface TaskQueue {
  readonly name: string;
  /** How many tasks it can take now. */
  room(): number;
  add(tickets: readonly TaskTicket[]): Promise<void> | void;
  /** A queue that holds no tasks of its own lacks this. */
  counts?(): Promise<QueueCounts>;
  /** Waits for the tasks that this process is running. */
  close(): Promise<void>;
}

/** Runs tasks in this process. It takes only those that it can start, so the rest wait in the outbox for any process. */
export class LocalQueue implements TaskQueue {
  private readonly running = new Set<Promise<void>>();

  constructor(
    readonly name: string,
    private readonly concurrency: number,
    private readonly process: (ticket: TaskTicket) => Promise<void>,
    private readonly onRoom: () => void,
  ) {}

  room(): number {
    return this.concurrency - this.running.size;
  }

  add(tickets: readonly TaskTicket[]): void {
    for (const ticket of tickets) {
      const done = this.process(ticket).finally(() => {
        this.running.delete(done);
        this.onRoom();
      });
      this.running.add(done);
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.running);
  }
}
