import { Migration } from '@mikro-orm/migrations';

export class PasswordSetAt extends Migration {
  override up(): void {
    this.addSql('alter table member add column password_set_at timestamptz');
    this.addSql('update member set password_set_at = created_at');
    this.addSql('alter table member alter column password_set_at set not null');
  }
}
