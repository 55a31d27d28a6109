import { Migration } from '@mikro-orm/migrations';

export class SchedulePausedReason extends Migration {
  override up(): void {
    this.addSql('alter table pentest_schedule add column paused_reason text');
    this.addSql(`
      update pentest_schedule s
         set next_run_at = null,
             paused_reason = (confirmed_by ->> 'name') || ', who authorized this schedule, ' ||
               case when exists (select from member m where m.id::text = s.confirmed_by ->> 'id')
                    then 'may no longer run pentests.' else 'is no longer a member.' end
       where next_run_at is not null
         and not exists (select from member m where m.id::text = s.confirmed_by ->> 'id' and m.role <> 'viewer')`);
  }
}
