import type { EntityManager } from '@mikro-orm/postgresql';
import { LEASE_MS, type TaskTicket } from './task.js';

/** Takes the due tasks and postpones them by one lease, so that a task that reaches no worker is relayed again. */
export function takeDue(em: EntityManager, limit: number): Promise<(TaskTicket & { queue: string })[]> {
  const now = Date.now();
  return em.execute(
    `with due as (select id, due_at from outbox_task where due_at <= ? order by due_at limit ? for update skip locked),
          taken as (update outbox_task task set due_at = ? from due where task.id = due.id
                    returning task.id, task.queue, task.attempts, due.due_at)
     select id, queue, attempts from taken order by due_at`,
    [new Date(now), limit, new Date(now + LEASE_MS)],
  );
}

interface Backlog {
  readonly queue: string;
  readonly pending: number;
  readonly firstDueMs: number;
  readonly attempts: number;
}

export function backlogByQueue(em: EntityManager): Promise<Backlog[]> {
  return em.execute(
    `select queue, count(*)::int as pending, max(attempts) as attempts,
            (extract(epoch from min(due_at)) * 1000)::float8 as "firstDueMs"
     from outbox_task where due_at is not null group by queue`,
  );
}
