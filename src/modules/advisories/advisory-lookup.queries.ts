import type { EntityManager } from '@mikro-orm/postgresql';
import type { Ecosystem } from '../../core/model/ecosystem.js';

/** The live revisions, as of a generation, that have one of these as their id or an alias. */
export function revisionsNamed(
  em: EntityManager,
  ids: readonly string[],
  generation: number,
): Promise<{ ecosystem: Ecosystem; packed: string; details: string | null }[]> {
  return em.execute(
    `select ecosystem, packed, details from advisory_revision as revision
     where (advisory_id in (?) or (aliases <> '{}' and aliases && array[?])) and packed is not null and generation <= ?
       and not exists (
         select from advisory_revision as later
         where (later.advisory_id, later.ecosystem) = (revision.advisory_id, revision.ecosystem)
           and later.generation > revision.generation and later.generation <= ?)
     order by advisory_id, ecosystem`,
    [ids, ids, generation, generation],
  );
}

/**
 * The name keys that advisories have been added, changed or withdrawn for since a generation; null when they are more
 * than the limit. Unpublished revisions count too, since one that is published meanwhile prunes those before it.
 */
export async function packagesChangedSince(
  em: EntityManager,
  generation: number,
  limit: number,
): Promise<string[] | null> {
  const rows = await em.execute<{ keys: string[] }[]>(
    'select packages || former_packages as keys from advisory_revision where generation > ? order by generation limit ?',
    [generation, limit + 1],
  );
  const keys = [...new Set(rows.flatMap((row) => row.keys))];
  return Math.max(rows.length, keys.length) > limit ? null : keys;
}
