import type { Opt } from '@mikro-orm/core';
import { Entity, ManyToOne, Property } from '@mikro-orm/decorators/legacy';
import { RecordEntity } from '../../../platform/database/record.entity.js';
import { Member } from '../people/member.entity.js';

@Entity()
export class Session extends RecordEntity {
  @ManyToOne(() => Member, { mapToPk: true, fieldName: 'member_id', deleteRule: 'cascade', index: true })
  memberId!: string;

  /** The hash of the token in the session cookie. */
  @Property({ type: 'text', unique: true })
  hash!: string;

  @Property({ type: 'timestamptz' })
  lastUsedAt: Date & Opt = new Date();
}
