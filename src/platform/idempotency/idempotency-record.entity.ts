import { Entity, Index, Property, Unique } from '@mikro-orm/decorators/legacy';
import { TenantEntity } from '../tenancy/tenant.entity.js';

@Entity()
@Unique({ properties: ['organizationId', 'key'] })
@Index({ properties: ['createdAt'] })
export class IdempotencyRecord extends TenantEntity {
  @Property({ type: 'text' })
  key!: string;

  /** A keyed digest of the route and the body, which may hold a password. A rotation of the key empties it. */
  @Property({ type: 'text' })
  fingerprint!: string;

  /** The first answer as JSON, without its secrets. */
  @Property({ type: 'text' })
  answer!: string;
}
