import type { EntityManager } from '@mikro-orm/postgresql';
import { Decisions, type Decision } from '../../core/triage/decisions.js';

const milliseconds = (column: string): string => `floor(extract(epoch from ${column}) * 1000)::float8`;

/** The decisions of the projects and of their organization that have not ended. */
export function currentDecisions(
  em: EntityManager,
  organizationId: string,
  projectIds: readonly string[],
): Promise<Decision[]> {
  const condition = 'ended_at is null and (project_id is null or project_id = any(?::uuid[]))';
  return selectDecisions(em, condition, [organizationId, `{${projectIds.join()}}`]);
}

export async function readDecisions(
  em: EntityManager,
  organizationId: string,
  projectIds: readonly string[],
): Promise<Decisions> {
  return new Decisions(await currentDecisions(em, organizationId, projectIds));
}

/** Every decision of the organization, the ended ones too. */
export async function readDecisionHistory(em: EntityManager, organizationId: string): Promise<Decisions> {
  return new Decisions(await selectDecisions(em, 'true', [organizationId]));
}

async function selectDecisions(em: EntityManager, condition: string, values: string[]): Promise<Decision[]> {
  const rows = await em.execute<(Omit<Decision, 'expiresAt'> & { expiresAt: number | null })[]>(
    `select id, project_id as "projectId", ecosystem, package, ids, state, reason,
            ${milliseconds('expires_at')} as "expiresAt", ${milliseconds('created_at')} as "decidedAt",
            ${milliseconds('ended_at')} as "endedAt"
     from triage_decision where organization_id = ? and ${condition}`,
    values,
  );
  return rows.map((row) => ({
    ...row,
    expiresAt: row.expiresAt === null ? null : new Date(row.expiresAt).toISOString(),
  }));
}
