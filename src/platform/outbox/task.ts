import type { EntityManager } from '@mikro-orm/postgresql';
import { OutboxTask } from './outbox-task.entity.js';

/** How long the relay leaves a task alone after it was queued, or after its worker's last heartbeat. */
export const LEASE_MS = 10_000;

/** A kind of background work, with a queue of its own. Its module provides a `TaskWorker`. */
export class Task<Payload> {
  constructor(readonly queue: string) {}

  /** Adds to the caller's unit of work: the task exists only if that commits. */
  add(em: EntityManager, organizationId: string, payload: Payload, delayMs = 0): void {
    const dueAt = new Date(Date.now() + delayMs);
    em.create(OutboxTask, { organizationId, queue: this.queue, payload: JSON.stringify(payload), dueAt });
  }
}

/** Names one attempt at a task. */
export interface TaskTicket {
  readonly id: string;
  readonly attempts: number;
}
