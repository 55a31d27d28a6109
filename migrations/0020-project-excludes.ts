import { Migration } from '@mikro-orm/migrations';

export class ProjectExcludes extends Migration {
  override up(): void {
    this.addSql('alter table project add column exclude jsonb');
  }
}
