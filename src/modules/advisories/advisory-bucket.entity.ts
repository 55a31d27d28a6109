import { Entity, PrimaryKey, Property } from '@mikro-orm/decorators/legacy';
import type { Ecosystem } from '../../core/model/ecosystem.js';

/**
 * The records whose ids fall in one bucket, as one sync left them. The npm export has over 200,000 records, and a row for
 * each would take several times as long to write as the export takes to read.
 *
 * A sync writes under a new generation, which counts only once a feed row names it. Of a bucket's published rows the
 * latest holds, and the others are pruned.
 */
@Entity()
export class AdvisoryBucket {
  @PrimaryKey({ type: 'text' })
  ecosystem!: Ecosystem;

  @PrimaryKey({ type: 'integer' })
  bucket!: number;

  @PrimaryKey({ type: 'integer' })
  generation!: number;

  /** The lines that `packed-records.ts` describes, each with its line break, gzipped. */
  @Property({ type: 'blob' })
  lines!: Buffer;

  /** Each record's details, in the same order and form. */
  @Property({ type: 'blob' })
  details!: Buffer;

  /** The aliases of all its live records. */
  @Property({ type: 'array', columnType: 'text[]' })
  aliases!: string[];
}

/** Tells which stored packages a generation makes worth matching again. */
@Entity()
export class AdvisoryChange {
  @PrimaryKey({ type: 'integer', autoincrement: false })
  generation!: number;

  /** The name keys that its changed records affect, or did before. Null stands for every package. */
  @Property({ type: 'array', columnType: 'text[]', nullable: true })
  packages!: string[] | null;
}
