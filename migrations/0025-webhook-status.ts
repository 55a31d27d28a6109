import { Migration } from '@mikro-orm/migrations';

export class WebhookStatus extends Migration {
  override up(): void {
    this.addSql(`
      alter table webhook add column name text;
      alter table webhook_delivery add column last_attempt_at timestamptz, add column next_attempt_at timestamptz;

      update webhook_delivery set last_attempt_at = (attempts -> -1 ->> 'at')::timestamptz;
      update webhook_delivery d set next_attempt_at = t.due_at
      from outbox_task t
      where d.status = 'pending' and t.queue = 'deliveries' and t.due_at is not null
        and substring(t.payload from '"deliveryId":"([^"]+)"') = d.id::text;

      create index webhook_delivery_webhook_id_last_attempt_at_index on webhook_delivery (webhook_id, last_attempt_at);
      create index webhook_delivery_webhook_id_next_attempt_at_index on webhook_delivery (webhook_id, next_attempt_at);
    `);
  }
}
