import { Entity, PrimaryKey, Property } from '@mikro-orm/decorators/legacy';

/** One address's recent requests to one route. The table is unlogged, so counting waits for no disk. */
@Entity()
export class RateLimitWindow {
  @PrimaryKey({ type: 'text' })
  key!: string;

  /** Admitted requests, by the epoch second in which they came. */
  @Property({ type: 'json' })
  hits!: Record<string, number>;

  /** How many requests the last statement admitted. It is stored so that the statement can return it. */
  @Property({ type: 'integer' })
  admitted!: number;

  @Property({ type: 'timestamptz' })
  usedAt!: Date;
}
