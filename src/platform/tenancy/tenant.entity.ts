import { Entity, Filter, ManyToOne } from '@mikro-orm/decorators/legacy';
import { RecordEntity } from '../database/record.entity.js';
import { Organization } from './organization.entity.js';

export const TENANT_FILTER = 'tenant';

export type TenantScope = { readonly organizationId: string } | { readonly system: true };

function tenantCondition(scope: Partial<{ organizationId: string; system: true }> | undefined): object {
  if (scope?.system) return {};
  if (!scope?.organizationId) throw new Error("An organization's data was queried without an organization.");
  return { organizationId: scope.organizationId };
}

/** A record that belongs to one organization. Every ORM query is filtered by organization, but raw SQL is not. */
@Entity({ abstract: true })
@Filter({ name: TENANT_FILTER, cond: tenantCondition, default: true })
export abstract class TenantEntity extends RecordEntity {
  @ManyToOne(() => Organization, { mapToPk: true, fieldName: 'organization_id', deleteRule: 'cascade' })
  organizationId!: string;
}
