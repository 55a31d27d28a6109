import type { Opt } from '@mikro-orm/core';
import { Entity, PrimaryKey, Property } from '@mikro-orm/decorators/legacy';
import type { ExploitationFeedName } from '../../core/advisories/exploitation.js';
import type { Ecosystem } from '../../core/model/ecosystem.js';
import type { ExploitationCursor } from '../../upstream/feeds/exploitation-sync.js';
import type { OsvCursor } from '../../upstream/feeds/osv-sync.js';

/** How a feed's syncs have gone. */
@Entity({ abstract: true })
abstract class FeedEntity<Cursor> {
  /** This and `syncedAt` are null until a sync has ended well. */
  @Property({ type: 'json', nullable: true })
  cursor!: Cursor | null;

  @Property({ type: 'timestamptz', nullable: true })
  syncedAt!: Date | null;

  /** When the last attempt ended. It is null while one runs, and after one that was cut off. */
  @Property({ type: 'timestamptz', nullable: true })
  endedAt!: Date | null;

  /** How many attempts have failed in a row. */
  @Property({ type: 'integer', default: 0 })
  failures: number & Opt = 0;

  /** The health route shows this without a key. */
  @Property({ type: 'text', nullable: true })
  error!: string | null;
}

/** One ecosystem's OSV export. Its advisories are in `AdvisoryBucket`s. */
@Entity()
export class AdvisoryFeed extends FeedEntity<OsvCursor> {
  @PrimaryKey({ type: 'text' })
  ecosystem!: Ecosystem;

  /** The last generation that changed this ecosystem. Generations are numbered across ecosystems. */
  @Property({ type: 'integer', default: 0 })
  generation: number & Opt = 0;

  /** Changes with `generation`, whose numbers recur in another database and after a restore. */
  @Property({ type: 'uuid', defaultRaw: 'gen_random_uuid()' })
  version!: string & Opt;

  @Property({ type: 'integer', default: 0 })
  liveCount: number & Opt = 0;
}

/** KEV or EPSS. The data is in the same row, so a change takes effect whole. */
@Entity()
export class ExploitationFeed extends FeedEntity<ExploitationCursor> {
  @PrimaryKey({ type: 'text' })
  name!: ExploitationFeedName;

  /** The bytes of a `CveTable`. */
  @Property({ type: 'blob', nullable: true, lazy: true })
  content!: Buffer | null;

  /** A process compares this to tell whether its copy of the content is current. */
  @Property({ type: 'text', nullable: true })
  digest!: string | null;

  /** The number of the latest sync. Only that one may write, which stops a stalled one that was taken over. */
  @Property({ type: 'integer', default: 0 })
  attempt: number & Opt = 0;
}

/** Its one row names the only generation that may be written, which stops a stalled OSV sync that was taken over. */
@Entity({ tableName: 'advisory_claim' })
export class LatestGeneration {
  @PrimaryKey({ type: 'integer', autoincrement: false })
  id!: number;

  @Property({ type: 'integer' })
  generation!: number;
}

/** Until it expires, a command or a process of the service is syncing. `sync-lock.ts` lists the ids. */
@Entity({ tableName: 'advisory_reservation' })
export class SyncLock {
  @PrimaryKey({ type: 'integer', autoincrement: false })
  id!: number;

  @Property({ type: 'uuid' })
  holder!: string;

  @Property({ type: 'timestamptz' })
  expiresAt!: Date;
}
