import type { Sql } from './feed.queries.js';

/** With more changed names than this, reading whole inventories is cheaper than looking each name up. */
export const MAX_CHANGED_NAMES = 2000;
const KEPT_GENERATIONS = 1000;

/** The oldest row that is kept stands for every package, and so also for the rows that are deleted. */
export async function recordChange(em: Sql, generation: number, keys: ReadonlySet<string>): Promise<void> {
  await em.execute(
    `with oldest as (select generation from advisory_change order by generation desc offset ? limit 1),
       deleted as (delete from advisory_change where generation < (table oldest)),
       widened as (update advisory_change set packages = null where generation = (table oldest))
     insert into advisory_change (generation, packages)
     select ?, packages from jsonb_to_record(?) as change (packages text[])`,
    [KEPT_GENERATIONS, generation, JSON.stringify({ packages: keys.size > MAX_CHANGED_NAMES ? null : [...keys] })],
  );
}

/** The name keys that advisories have been added, changed or withdrawn for since a generation, or null when they are many. */
export async function packagesChangedSince(em: Sql, generation: number): Promise<string[] | null> {
  const rows = await em.execute<{ key: string | null }[]>(
    `select distinct key from advisory_change, unnest(coalesce(packages, '{null}')) as key where generation > ? limit ?`,
    [generation, MAX_CHANGED_NAMES + 1],
  );
  const keys = rows.map(({ key }) => key);
  return keys.length <= MAX_CHANGED_NAMES && keys.every((key) => key !== null) ? keys : null;
}
