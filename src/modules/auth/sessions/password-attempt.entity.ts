import { Entity, Property } from '@mikro-orm/decorators/legacy';
import { RecordEntity } from '../../../platform/database/record.entity.js';

/** A sign-in attempt that failed or is still being checked. */
@Entity()
export class PasswordAttempt extends RecordEntity {
  /** A keyed digest of the email, since people type passwords into that field too. */
  @Property({ type: 'text', index: true })
  account!: string;

  /** The caller's address. For a known browser or a session, this field and `account` hold its identifier instead. */
  @Property({ type: 'text', index: true })
  address!: string;
}
