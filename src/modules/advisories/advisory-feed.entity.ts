import type { Opt } from '@mikro-orm/core';
import { Entity, PrimaryKey, Property } from '@mikro-orm/decorators/legacy';
import type { Ecosystem } from '../../core/model/ecosystem.js';
import type { OsvCursor } from '../../upstream/feeds/osv-sync.js';

/** How far one ecosystem's export has been synced. */
@Entity()
export class AdvisoryFeed {
  @PrimaryKey({ type: 'text' })
  ecosystem!: Ecosystem;

  /** The last generation that changed this ecosystem. Generations are numbered across ecosystems. */
  @Property({ type: 'integer', default: 0 })
  generation: number & Opt = 0;

  @Property({ type: 'integer', default: 0 })
  liveCount: number & Opt = 0;

  /** Null, as `syncedAt` is, until a sync has ended well. */
  @Property({ type: 'json', nullable: true })
  cursor!: OsvCursor | null;

  @Property({ type: 'timestamptz', nullable: true })
  syncedAt!: Date | null;

  /** When the last attempt ended; null while one runs, and after one that was cut off. */
  @Property({ type: 'timestamptz', nullable: true })
  endedAt!: Date | null;

  /** Attempts that have failed in a row. */
  @Property({ type: 'integer', default: 0 })
  failures: number & Opt = 0;

  /** Shown in public. */
  @Property({ type: 'text', nullable: true })
  error!: string | null;
}

export function publishedGeneration(feeds: readonly AdvisoryFeed[]): number {
  return Math.max(0, ...feeds.map(({ generation }) => generation));
}
