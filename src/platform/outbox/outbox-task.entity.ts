import type { Opt } from '@mikro-orm/core';
import { Entity, Index, Property } from '@mikro-orm/decorators/legacy';
import { TenantEntity } from '../tenancy/tenant.entity.js';

/** Work that stays pending here until it is done, whatever happens to the queue or the worker. */
@Entity()
@Index({ properties: ['dueAt'] })
@Index({ properties: ['queue', 'dueAt'] })
export class OutboxTask extends TenantEntity {
  @Property({ type: 'text' })
  queue!: string;

  /** JSON, kept as text because jsonb refuses some strings. */
  @Property({ type: 'text' })
  payload!: string;

  /** When the relay next queues the task. It is null once the task is done. */
  @Property({ type: 'timestamptz', nullable: true })
  dueAt!: Date | null;

  /** How many times a worker has started the task. */
  @Property({ type: 'integer' })
  attempts: number & Opt = 0;

  /** Whether `dueAt` is the end of a worker's lease, rather than a planned start. */
  @Property({ type: 'boolean', default: false })
  running: boolean & Opt = false;
}
