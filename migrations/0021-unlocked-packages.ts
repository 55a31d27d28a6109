import { Migration } from '@mikro-orm/migrations';

export class UnlockedPackages extends Migration {
  override up(): void {
    this.addSql('alter table watched_project add column unlocked text');
  }
}
