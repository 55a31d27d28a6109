import { Entity, Property } from '@mikro-orm/decorators/legacy';
import { RecordEntity } from '../../../platform/database/record.entity.js';

/** A password that was wrong, or is being checked. */
@Entity()
export class PasswordAttempt extends RecordEntity {
  /** A keyed digest of the email, since people type passwords into that field too. */
  @Property({ type: 'text', index: true })
  account!: string;

  /** The caller's address. For a known browser or a session, this and `account` both hold its name instead. */
  @Property({ type: 'text', index: true })
  address!: string;
}
