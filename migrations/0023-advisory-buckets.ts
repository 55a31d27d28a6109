import { crc32, gzipSync } from 'node:zlib';
import { Migration } from '@mikro-orm/migrations';

const BUCKET_COUNT = 1024;
const PAGE_SIZE = 5000;

interface Revision {
  readonly id: string;
  readonly modified: number;
  readonly packed: string | null;
  readonly details: string | null;
  readonly aliases: string[];
  readonly packages: string[];
}

const zipLines = (lines: readonly string[]): string => gzipSync([...lines, ''].join('\n')).toString('base64');

export class AdvisoryBuckets extends Migration {
  override async up(): Promise<void> {
    await this.execute(`
      create table advisory_bucket (
        ecosystem text not null,
        bucket int not null,
        generation int not null,
        lines bytea not null,
        details bytea not null,
        aliases text[] not null,
        primary key (ecosystem, bucket, generation)
      );
      create table advisory_change (generation int not null primary key, packages text[]);
      -- A project that has not been matched with the latest generation is matched whole.
      insert into advisory_change (generation) select max(generation) from advisory_feed having max(generation) > 0;
    `);
    const buckets = await this.idsByBucket();
    for (const { ecosystem, generation } of await this.execute('select ecosystem, generation from advisory_feed')) {
      for (const [bucket, ids] of buckets) await this.fill(ecosystem as string, generation as number, bucket, ids);
    }
    await this.execute('drop table advisory_revision');
  }

  private async idsByBucket(): Promise<Map<number, string[]>> {
    const buckets = new Map<number, string[]>();
    for (let after = ''; ;) {
      const rows = await this.execute(
        'select distinct advisory_id as id from advisory_revision where advisory_id > ? order by advisory_id limit ?',
        [after, PAGE_SIZE],
      );
      if (rows.length === 0) return buckets;
      for (const { id } of rows) {
        after = id as string;
        const bucket = crc32(after.slice(0, -2)) % BUCKET_COUNT;
        if (!buckets.get(bucket)?.push(after)) buckets.set(bucket, [after]);
      }
    }
  }

  /** Takes the latest published revision of each record. One without a time had vanished from the export. */
  private async fill(ecosystem: string, generation: number, bucket: number, ids: readonly string[]): Promise<void> {
    const revisions = (await this.execute(
      `select id, (extract(epoch from modified_at) * 1000)::float8 as modified, packed, details, aliases, packages
       from json_array_elements_text(?) as id
       cross join lateral (
         select * from advisory_revision where advisory_id = id and ecosystem = ? and generation <= ?
         order by generation desc limit 1
       ) as latest
       where modified_at is not null`,
      [JSON.stringify(ids), ecosystem, generation],
    )) as Revision[];
    if (revisions.length === 0) return;
    const lines = revisions.map(({ id, modified, packed, packages }) =>
      [id, Math.round(modified), ...(packed === null ? [] : [packed, ...packages])].join('\t'),
    );
    await this.execute(
      `insert into advisory_bucket (ecosystem, bucket, generation, lines, details, aliases)
       values (?, ?, ?, decode(?, 'base64'), decode(?, 'base64'), array(select json_array_elements_text(?)))`,
      [
        ecosystem,
        bucket,
        generation,
        zipLines(lines),
        zipLines(revisions.map(({ details }) => details ?? '')),
        JSON.stringify(revisions.flatMap(({ aliases }) => aliases)),
      ],
    );
  }
}
