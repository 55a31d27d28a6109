import type { EntityManager, ObjectQuery } from '@mikro-orm/postgresql';
import { Decisions } from '../../core/triage/decisions.js';
import { TriageDecision } from './triage-decision.entity.js';

/** The decisions of the projects and of their organization that have not ended. */
export function readDecisions(
  em: EntityManager,
  organizationId: string,
  projectIds: readonly string[],
): Promise<Decisions> {
  const $or = [{ projectId: null }, { projectId: { $in: [...projectIds] } }];
  return findDecisions(em, { organizationId, endedAt: null, $or });
}

export async function findDecisions(em: EntityManager, where: ObjectQuery<TriageDecision>): Promise<Decisions> {
  const stored = await em.find(TriageDecision, where, { disableIdentityMap: true });
  return new Decisions(
    stored.map((decision) => ({
      id: decision.id,
      projectId: decision.projectId ?? null,
      ecosystem: decision.ecosystem ?? null,
      package: decision.package ?? null,
      ids: decision.ids,
      state: decision.state,
      reason: decision.reason,
      expiresAt: decision.expiresAt?.toISOString() ?? null,
      decidedAt: decision.createdAt.getTime(),
      endedAt: decision.endedAt?.getTime() ?? null,
    })),
  );
}
