import { Injectable } from '@nestjs/common';
import { isUUID } from 'class-validator';
import { LRUCache } from 'lru-cache';
import { Database } from '../../platform/database/database.js';
import { Organization } from '../../platform/tenancy/organization.entity.js';
import type { MayUse } from '../../upstream/registries/registry-hub.js';

const EVERY_ORGANIZATION = '*';

/** Tells which private registries an organization may use. */
@Injectable()
export class OrganizationGrants {
  /** Organizations are neither renamed nor deleted, so an answer holds for good. */
  private readonly known = new LRUCache<string, MayUse>({ max: 10_000 });

  constructor(private readonly database: Database) {}

  async of(organizationId: string): Promise<MayUse> {
    const mayUse = this.known.get(organizationId) ?? (await this.read(organizationId));
    this.known.set(organizationId, mayUse);
    return mayUse;
  }

  /** Names are not unique. A name means the oldest organization that has it, and never passes for an id. */
  private async read(id: string): Promise<MayUse> {
    const em = this.database.system();
    const isOldest = async (where: { name?: string }): Promise<boolean> =>
      (await em.find(Organization, where, { orderBy: { createdAt: 'asc', id: 'asc' }, limit: 1 }))[0]?.id === id;
    const { name } = await em.findOneOrFail(Organization, { id });
    const isFirst = await isOldest({});
    const ownsName = !isUUID(name, 'loose') && (await isOldest({ name }));
    const isMeant = (listed: string): boolean =>
      listed === EVERY_ORGANIZATION || listed.toLowerCase() === id || (ownsName && listed === name);
    return (organizations) => organizations?.some(isMeant) ?? isFirst;
  }
}
