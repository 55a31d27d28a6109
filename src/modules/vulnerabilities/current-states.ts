import type { EntityManager } from '@mikro-orm/postgresql';
import { Injectable } from '@nestjs/common';
import { ECOSYSTEMS } from '../../core/ecosystems/lookup.js';
import { currentState, type CurrentState, type VerdictBasis } from '../../core/exposure/current-state.js';
import { AdvisoryCatalog } from '../advisories/advisory-catalog.js';
import { readOpenFindings } from './finding-counts.queries.js';
import { WatchedProject } from './watched-project.entity.js';

/** Works a project's state out whenever it is read, so that no new advisory, decision or expiry can leave it behind. */
@Injectable()
export class CurrentStates {
  constructor(private readonly catalog: AdvisoryCatalog) {}

  /** By project id. A project that was never scanned has none. */
  async of(
    em: EntityManager,
    organizationId: string,
    projectIds: readonly string[],
  ): Promise<Map<string, CurrentState>> {
    const { snapshot, generation } = this.catalog.versionedSnapshot();
    const hasAllAdvisories = ECOSYSTEMS.every((ecosystem) => snapshot.gaps(ecosystem, []).length === 0);
    const projects = await readOpenFindings(em, { organizationId, projectIds });
    const context = {
      now: Date.now(),
      exploitationLoaded: snapshot.exploitationLoaded,
      isKevStale: snapshot.isKevStale,
    };
    return new Map(
      projects.map((project) => {
        const complete = project.complete && hasAllAdvisories && project.generation >= generation;
        const basis = JSON.parse(project.verdictBasis) as VerdictBasis;
        return [project.id, currentState(basis, project.findings, complete, context)];
      }),
    );
  }

  /** The projects of `em`'s organization that the summary counts as incomplete, or as outdated. */
  async idsOf(em: EntityManager, state: 'scan-incomplete' | 'outdated'): Promise<string[]> {
    const where =
      state === 'outdated'
        ? { generation: { $lt: this.catalog.versionedSnapshot().generation } }
        : { $or: [{ complete: false }, { uncheckedPackages: { $ne: '[]' } }] };
    const scanned = { scannedAt: { $ne: null }, ...where };
    const projects = await em.find(WatchedProject, scanned, { fields: ['id'], disableIdentityMap: true });
    return projects.map(({ id }) => id);
  }
}
