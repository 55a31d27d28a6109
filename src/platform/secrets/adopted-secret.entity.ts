import { Entity, PrimaryKey, Property } from '@mikro-orm/decorators/legacy';

/** The key that encrypts the data, sealed with this instance's key. The two differ once a key has been replaced. */
@Entity()
export class AdoptedSecret {
  /** There is one row, from the first start on. */
  @PrimaryKey({ type: 'integer', autoincrement: false })
  id!: number;

  @Property({ type: 'text' })
  sealed!: string;
}
