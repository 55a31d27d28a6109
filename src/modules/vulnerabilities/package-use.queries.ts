import type { EntityManager } from '@mikro-orm/postgresql';
import type { Ecosystem } from '../../core/model/ecosystem.js';
import { STATES, TRIAGED_FINDINGS } from './finding-list.queries.js';
import type { PackageUseDto } from './finding.dto.js';
import { within, type Condition, type ProjectScope } from './project-scope.js';

export type UsePosition = [key: string, ecosystem: string, version: string, projectId: string];

interface UseFilter {
  readonly name?: string;
  readonly version?: string;
  readonly ecosystem?: Ecosystem;
  readonly after?: UsePosition;
}

const ORDER = 'package.key, package.ecosystem, package.version, package.project_id';

function conditionsOf({ name, version, ecosystem, after }: UseFilter): Condition[] {
  const conditions: Condition[] = [];
  if (name) conditions.push(['package.key in (?)', [...new Set([name, name.toLowerCase()])]]);
  if (version) conditions.push(['lower(package.version) = lower(?)', version]);
  if (ecosystem) conditions.push(['package.ecosystem = ?', ecosystem]);
  if (after) conditions.push([`(${ORDER}) > (?, ?, ?, ?)`, ...after]);
  return conditions;
}

export async function countPackageUses(
  em: EntityManager,
  projectScope: ProjectScope,
  filter: UseFilter,
): Promise<number> {
  const { sql, values } = within(projectScope, 'package', conditionsOf(filter));
  const query = `select count(*)::int from watched_package as package where ${sql}`;
  return (await em.execute<{ count: number }>(query, values, 'get')).count;
}

export async function listPackageUses(
  em: EntityManager,
  projectScope: ProjectScope,
  filter: UseFilter,
  limit: number,
): Promise<{ use: PackageUseDto; position: UsePosition }[]> {
  const { sql, values } = within(projectScope, 'package', conditionsOf(filter));
  const rows = await em.execute<(PackageUseDto & { position: UsePosition })[]>(
    `select project_id as "projectId",
       (select name from watched_project where id = package.project_id) as "projectName",
       ecosystem, name, version, direct, dev, manifests::json, unseen, json_build_array(${ORDER}) as position,
       (select count(*)::int from ${TRIAGED_FINDINGS}
        where (finding.project_id, finding.key, finding.ecosystem, finding.version)
              = (package.project_id, package.key, package.ecosystem, package.version) and ${STATES.open}
       ) as "vulnerabilityCount"
     from (select * from watched_package as package where ${sql} order by ${ORDER} limit ?) as package
     order by ${ORDER}`,
    [...values, limit],
  );
  return rows.map(({ position, ...use }) => ({ use, position }));
}
