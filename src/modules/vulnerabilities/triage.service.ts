import type { EntityManager } from '@mikro-orm/postgresql';
import { Injectable } from '@nestjs/common';
import { ECOSYSTEMS, nameKey } from '../../core/ecosystems/lookup.js';
import { Failure } from '../../core/model/errors.js';
import { idsOf } from '../../core/exposure/finding.js';
import { listSome } from '../../core/model/excerpt.js';
import { covers, type DecisionScope } from '../../core/triage/decisions.js';
import type { Principal } from '../../platform/access/principal.js';
import { recordActivity } from '../../platform/activity/activity.entity.js';
import { Database } from '../../platform/database/database.js';
import { notFound } from '../../platform/http/validation.js';
import { AdvisoriesService, spellingsOf } from '../advisories/advisories.service.js';
import { isStorable } from './bulk-rows.js';
import type { DecidedTriageDto } from './finding.dto.js';
import { FindingsService } from './findings.service.js';
import { projectScopeOf } from './project-scope.js';
import { TriageDecision } from './triage-decision.entity.js';
import { applyDecisions } from './triage.queries.js';
import type { TriageRequestDto, TriageScopeDto } from './vulnerability-request.dto.js';
import { lockTriage } from './watched-project.queries.js';

@Injectable()
export class TriageService {
  constructor(
    private readonly database: Database,
    private readonly findings: FindingsService,
    private readonly advisories: AdvisoriesService,
  ) {}

  async decide(caller: Principal, named: string, request: TriageRequestDto): Promise<DecidedTriageDto> {
    const { organizationId, name: decidedBy } = caller;
    const { state, reason, expiresAt = null } = request;
    const scope = scopeOf(caller, request);
    const { id, aliases, affected, resolved } = await this.findings.describe(caller, named, request);
    const ids = idsOf({ id, aliases });
    const found = [...affected, ...resolved].map(({ ecosystem, package: name }) => ({ ecosystem, name }));
    const packages = scope.package ? [...found, ...((await this.advisories.find(id))?.packages ?? [])] : [];
    if (scope.package && !packages.some((pkg) => covers(scope, pkg))) {
      const names = listSome([...new Set(packages.map(({ ecosystem, name }) => `${name} (${ecosystem})`))]);
      throw new Failure('invalid', `${id} does not affect that package; it affects ${names}.`);
    }

    return this.change(caller, scope, ids, (em, earlier) => {
      // The order of decisions must not depend on two processes' clocks.
      const createdAt = new Date(Math.max(Date.now(), ...earlier.map((each) => each.createdAt.getTime() + 1)));
      for (const each of earlier) if (each.ids.every((one) => ids.includes(one))) each.endedAt = createdAt;
      em.create(TriageDecision, { organizationId, createdAt, ...scope, ids, state, reason, expiresAt, decidedBy });
      const terms = { ...scope, state, reason, expiresAt: expiresAt?.toISOString() ?? null };
      recordActivity(em, caller, 'vulnerability.triaged', { id, name: id }, terms);
      return { id, aliases: [...aliases], ...terms, decidedBy, decidedAt: createdAt.toISOString() };
    });
  }

  async takeBack(caller: Principal, named: string, request: TriageScopeDto): Promise<void> {
    const scope = scopeOf(caller, request);
    if (!isStorable(named)) throw notFound('vulnerability');
    // A decision outlives its advisory, and can still be taken back by one of the ids that it holds.
    const described = await this.findings.find(caller, named, request);
    const id = described?.id ?? named;

    await this.change(caller, scope, described ? idsOf(described) : spellingsOf(named), (em, earlier) => {
      if (earlier.length === 0) {
        throw new Failure('not-found', 'The vulnerability has no triage decision with this projectId and package.');
      }
      for (const decision of earlier) decision.endedAt = new Date();
      recordActivity(em, caller, 'vulnerability.untriaged', { id, name: id }, { ...scope });
    });
  }

  /** Hands `edit` the decisions in force on the vulnerability in this scope, and then brings the findings in line. */
  private change<Answer>(
    caller: Principal,
    scope: DecisionScope,
    ids: readonly string[],
    edit: (em: EntityManager, earlier: readonly TriageDecision[]) => Answer,
  ): Promise<Answer> {
    const { organizationId } = caller;
    const { projectId, ecosystem } = scope;
    return this.database.forOrganization(organizationId).transactional(async (em) => {
      await lockTriage(em, organizationId, 'alone');
      // The project may have been deleted meanwhile.
      const projectScope = await projectScopeOf(em, caller, projectId ?? undefined);
      const inForce = await em.find(TriageDecision, { projectId, endedAt: null, ids: { $overlap: [...ids] } });
      const earlier = inForce.filter(
        (each) => (ecosystem === null || (each.ecosystem ?? ecosystem) === ecosystem) && isSamePackage(each, scope),
      );
      const answer = edit(em, earlier);
      await em.flush();
      await applyDecisions(em, projectScope, [...ids, ...earlier.flatMap((each) => each.ids)]);
      return answer;
    });
  }
}

function scopeOf(caller: Principal, request: TriageScopeDto): DecisionScope {
  if (caller.projectIds && !request.projectId) {
    throw new Failure('forbidden', 'This key is narrowed to some projects, so it must give a projectId.');
  }
  if (request.ecosystem && !request.package) throw new Failure('invalid', 'ecosystem needs a package.');
  return {
    projectId: request.projectId ?? null,
    ecosystem: request.ecosystem ?? null,
    package: request.package?.trim() ?? null,
  };
}

function isSamePackage(one: DecisionScope, other: DecisionScope): boolean {
  const known = one.ecosystem ?? other.ecosystem;
  return (known ? [known] : ECOSYSTEMS).some(
    (ecosystem) => nameKey(ecosystem, one.package ?? '') === nameKey(ecosystem, other.package ?? ''),
  );
}
