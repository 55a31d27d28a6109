import { Migration } from '@mikro-orm/migrations';

export class AdvisoryVersion extends Migration {
  override up(): void {
    this.addSql('alter table advisory_feed add column version uuid not null default gen_random_uuid()');
  }
}
