import { Injectable } from '@nestjs/common';
import { isUUID } from 'class-validator';
import { idsOf } from '../../core/exposure/finding.js';
import type { Principal } from '../../platform/access/principal.js';
import { Settings } from '../../platform/config/settings.js';
import { Database } from '../../platform/database/database.js';
import { decodeCursor, DEFAULT_PAGE_SIZE, encodeCursor, type Page } from '../../platform/http/paging.js';
import { notFound } from '../../platform/http/validation.js';
import { AdvisoriesService, spellingsOf } from '../advisories/advisories.service.js';
import { isStorable } from './bulk-rows.js';
import { listFindings, type Position } from './finding-list.queries.js';
import { viewOfFinding, type ProjectFindingDto, type VulnerabilityDetailsDto } from './finding.dto.js';
import { projectScopeOf } from './project-scope.js';
import type { FindingQuery, ProjectQuery } from './vulnerability-request.dto.js';

function isPosition(parts: unknown[]): parts is Position {
  const [urgency, advisoryId, id] = parts;
  return parts.length === 3 && Number.isSafeInteger(urgency) && isStorable(advisoryId) && isUUID(id, 'loose');
}

@Injectable()
export class FindingsService {
  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
    private readonly advisories: AdvisoriesService,
  ) {}

  async list(caller: Principal, query: Readonly<FindingQuery>): Promise<Page<ProjectFindingDto>> {
    const { limit = DEFAULT_PAGE_SIZE, cursor, state = 'open', severity, ecosystem } = query;
    const deadlines = this.settings.fixDeadlines;
    const filter = {
      state,
      severity,
      ecosystem,
      package: query.package,
      text: query.q,
      overdueBy: query.overdue ? deadlines : undefined,
      after: cursor ? decodeCursor(cursor, isPosition) : undefined,
    };
    const em = this.database.forOrganization(caller.organizationId);
    const found = await listFindings(
      em,
      await projectScopeOf(em, caller, query.projectId),
      filter,
      'urgency',
      limit + 1,
    );
    const last = found.length > limit ? found[limit - 1] : undefined;
    return {
      items: found.slice(0, limit).map((finding) => viewOfFinding(finding, deadlines)),
      nextCursor: last ? encodeCursor(last.position) : null,
    };
  }

  async describe(caller: Principal, id: string, query: ProjectQuery): Promise<VulnerabilityDetailsDto> {
    const details = isStorable(id) && (await this.find(caller, id, query));
    if (!details) throw notFound('vulnerability');
    return details;
  }

  /** A withdrawn advisory is described by what the caller's findings remember of it. */
  async find(caller: Principal, id: string, { projectId }: ProjectQuery): Promise<VulnerabilityDetailsDto | undefined> {
    const em = this.database.forOrganization(caller.organizationId);
    const projectScope = await projectScopeOf(em, caller, projectId);
    const advisory = await this.advisories.find(id);
    const ids = advisory ? idsOf(advisory) : spellingsOf(id);
    const found = await listFindings(em, projectScope, { state: 'all', ids }, 'urgency', null);
    const described = advisory ?? found[0]?.vulnerability;
    if (!described) return undefined;

    const { severity, severityAssumed, summary, cvss, cwes, url, malicious, knownExploited, epss } = described;
    const findings = found.map((finding) => viewOfFinding(finding, this.settings.fixDeadlines));
    return {
      id: described.id,
      aliases: [...described.aliases],
      severity,
      severityAssumed,
      summary,
      cvss,
      cwes,
      url,
      malicious,
      knownExploited,
      epss,
      publishedAt: advisory?.publishedAt ?? null,
      details: advisory?.details ?? '',
      references: advisory?.references ?? [],
      affected: findings.filter(({ status }) => status === 'open'),
      resolved: findings.filter(({ status }) => status !== 'open'),
    };
  }
}
