import { Entity, Index, PrimaryKey, Property } from '@mikro-orm/decorators/legacy';
import type { Ecosystem } from '../../core/model/ecosystem.js';

/**
 * An advisory as one sync left it. A sync writes under a new generation, which counts only once a feed row names it.
 * Of an advisory's published revisions the latest holds; the others are pruned.
 */
@Entity()
@Index({ properties: ['generation', 'advisoryId'] })
@Index({
  name: 'advisory_revision_aliases_index',
  expression:
    "create index advisory_revision_aliases_index on advisory_revision using gin (aliases) where aliases <> '{}'",
})
export class AdvisoryRevision {
  @PrimaryKey({ type: 'text', collation: 'C' })
  advisoryId!: string;

  @PrimaryKey({ type: 'text' })
  ecosystem!: Ecosystem;

  @PrimaryKey({ type: 'integer' })
  generation!: number;

  /** Null once the record has vanished from the export. */
  @Property({ type: 'timestamptz', nullable: true })
  modifiedAt!: Date | null;

  /** Tells whether a record that is read again has changed. */
  @Property({ type: 'text' })
  digest!: string;

  /** From `packAdvisory`; null when the advisory was withdrawn or has vanished. */
  @Property({ type: 'text', nullable: true })
  packed!: string | null;

  /** `AdvisoryDetails` as JSON text: `jsonb` refuses the NUL characters that some write-ups hold. */
  @Property({ type: 'text', nullable: true })
  details!: string | null;

  @Property({ type: 'array', columnType: 'text[]' })
  aliases!: string[];

  /** The name keys of the packages that it affects. */
  @Property({ type: 'array', columnType: 'text[]' })
  packages!: string[];

  /** What only earlier revisions affected, so that this row alone tells every package that a change touches. */
  @Property({ type: 'array', columnType: 'text[]' })
  formerPackages!: string[];
}
