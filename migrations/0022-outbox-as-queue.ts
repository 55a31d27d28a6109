import { Migration } from '@mikro-orm/migrations';

export class OutboxAsQueue extends Migration {
  override up(): void {
    this.addSql('alter table outbox_task add column running boolean not null default false');
    this.addSql('create index outbox_task_queue_due_at_index on outbox_task (queue, due_at)');
  }
}
