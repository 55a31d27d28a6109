import type { EntityManager } from '@mikro-orm/postgresql';
import type { Attempt } from './delivery.entity.js';

export interface WebhookStatus {
  readonly lastAttempt: Attempt | null;
  readonly nextAttemptAt: string | null;
}

/** The latest attempt and the earliest planned one of each webhook, over all of its deliveries. */
export async function statusOfWebhooks(
  em: EntityManager,
  organizationId: string,
  ids: readonly string[],
): Promise<Map<string, WebhookStatus>> {
  if (ids.length === 0) return new Map();
  const rows = await em.execute<{ id: string; last: Attempt | null; next: string | null }[]>(
    `select w.id,
       (select attempts -> -1 from webhook_delivery where webhook_id = w.id and last_attempt_at is not null
        order by last_attempt_at desc limit 1) as last,
       (select to_json(min(next_attempt_at)) from webhook_delivery where webhook_id = w.id) as next
     from webhook w where w.organization_id = ? and w.id in (?)`,
    [organizationId, ids],
  );
  return new Map(
    rows.map(({ id, last, next }) => [id, { lastAttempt: last, nextAttemptAt: next && new Date(next).toISOString() }]),
  );
}
