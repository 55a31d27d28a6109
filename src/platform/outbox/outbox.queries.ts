import type { EntityManager } from '@mikro-orm/postgresql';
import type { Condition } from '../jobs/poller.js';
import { LEASE_MS, type TaskTicket } from './task.js';

/** How many tasks a queue can take now. */
export type Room = readonly [queue: string, size: number];

export function hasDueTask(rooms: readonly Room[]): Condition {
  return {
    sql: 'exists (select from outbox_task where queue in (?) and due_at <= ?)',
    values: [rooms.map(([queue]) => queue), new Date()],
  };
}

/** Takes the due tasks and postpones them by one lease, so that a task that reaches no worker is relayed again. */
export function takeDue(em: EntityManager, rooms: readonly Room[]): Promise<(TaskTicket & { queue: string })[]> {
  const now = Date.now();
  return em.execute(
    `with due as materialized (
       select first.* from (values ${rooms.map(() => '(?, ?)').join(', ')}) room (queue, size), lateral (
         select id, due_at from outbox_task where queue = room.queue and due_at <= ?
         order by due_at limit room.size for update skip locked) first),
     taken as (update outbox_task set due_at = ? where id = any (array(select id from due)) returning id, queue, attempts)
     select id, queue, attempts from taken join due using (id) order by due_at`,
    [...rooms.flat(), new Date(now), new Date(now + LEASE_MS)],
  );
}

export interface Backlog {
  readonly queue: string;
  readonly waiting: number;
  readonly active: number;
  readonly delayed: number;
  readonly firstDueMs: number;
  readonly attempts: number;
}

export function backlogByQueue(em: EntityManager): Promise<Backlog[]> {
  return em.execute(
    `select queue, max(attempts) as attempts, (extract(epoch from min(due_at)) * 1000)::float8 as "firstDueMs",
            count(*) filter (where due)::int as waiting,
            count(*) filter (where not due and running)::int as active,
            count(*) filter (where not due and not running)::int as delayed
     from (select *, due_at <= ? as due from outbox_task where due_at is not null) pending group by queue`,
    [new Date()],
  );
}
