import { Migration } from '@mikro-orm/migrations';

export class EnrichmentColumns extends Migration {
  override up(): void {
    this.addSql('alter table watched_project rename overlay to enrichment');
    this.addSql('alter table watched_project rename overlay_at to enriched_at');
  }
}
