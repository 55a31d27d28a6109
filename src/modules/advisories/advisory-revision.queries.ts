import type { EntityManager } from '@mikro-orm/postgresql';
import type { Ecosystem } from '../../core/model/ecosystem.js';
import { IS_LATEST_GENERATION } from './feed.queries.js';

/** The embedded database runs one statement at a time, so each is kept to milliseconds. */
const PAGE_SIZE = 2000;

interface Revision {
  readonly id: string;
  /** The packed advisory, or null when it was removed. */
  readonly packed: string | null;
  /** The name keys of the packages that it affects. */
  readonly packages: readonly string[];
  /** The name keys that only its earlier revisions affected. */
  readonly formerPackages: readonly string[];
}

export interface NewRevision extends Revision {
  /** Milliseconds since 1970; null when the record has vanished. */
  readonly modified: number | null;
  readonly digest: string;
  readonly details: string | null;
  readonly aliases: readonly string[];
}

export interface StoredRevision extends Omit<Revision, 'packed'> {
  readonly generation: number;
  /** Milliseconds since 1970, or 0 when that is unknown. */
  readonly modified: number;
  readonly digest: string;
  readonly live: boolean;
}

export interface PublishedChange extends Omit<Revision, 'formerPackages'> {
  readonly ecosystem: Ecosystem;
  readonly generation: number;
}

/** Returns the latest revision of each advisory, whether or not it is published. */
export async function latestRevisions(
  em: EntityManager,
  ecosystem: Ecosystem,
  ids: readonly string[],
): Promise<Map<string, StoredRevision>> {
  // The lateral join probes the index whatever the statistics say, and during a first import there are none.
  const rows = await em.execute<StoredRevision[]>(
    `select id, latest.* from json_array_elements_text(?) as id
     cross join lateral (
       select generation, coalesce(extract(epoch from modified_at) * 1000, 0)::float8 as modified, digest,
              packed is not null as live, packages, former_packages as "formerPackages"
       from advisory_revision where advisory_id = id and ecosystem = ? order by generation desc limit 1
     ) as latest`,
    [JSON.stringify(ids), ecosystem],
  );
  return new Map(rows.map((row) => [row.id, row]));
}

/** Returns false, and writes nothing, when a later generation has begun. */
export async function writeRevisions(
  em: EntityManager,
  ecosystem: Ecosystem,
  generation: number,
  revisions: readonly NewRevision[],
): Promise<boolean> {
  const { affectedRows } = await em.execute<{ affectedRows: number }>(
    `insert into advisory_revision
       (advisory_id, ecosystem, generation, modified_at, digest, packed, details, aliases, packages, former_packages)
     select id, ?, ?, to_timestamp(modified / 1000), digest, packed, details, aliases, packages, "formerPackages"
     from jsonb_to_recordset(?) as revision (
       id text, modified float8, digest text, packed text, details text,
       aliases text[], packages text[], "formerPackages" text[])
     where ${IS_LATEST_GENERATION}
     on conflict (advisory_id, ecosystem, generation) do update
     set modified_at = excluded.modified_at, digest = excluded.digest, packed = excluded.packed,
         details = excluded.details, aliases = excluded.aliases, packages = excluded.packages,
         former_packages = excluded.former_packages`,
    [ecosystem, generation, JSON.stringify(revisions), generation],
    'run',
  );
  return affectedRows > 0;
}

/** The ids of an ecosystem's advisories whose latest revision is live. */
export async function liveIds(em: EntityManager, ecosystem: Ecosystem): Promise<Set<string>> {
  const live = new Set<string>();
  for await (const ids of storedIds(em, ecosystem)) {
    for (const stored of (await latestRevisions(em, ecosystem, ids)).values()) if (stored.live) live.add(stored.id);
  }
  return live;
}

/** Yields pages of an ecosystem's advisory ids. An id can come more than once. */
export async function* storedIds(em: EntityManager, ecosystem: Ecosystem): AsyncGenerator<string[]> {
  for (let after = ['', '', 0]; ;) {
    const rows = await em.execute<Pick<PublishedChange, 'id' | 'ecosystem' | 'generation'>[]>(
      `select advisory_id as id, ecosystem, generation from advisory_revision
       where (advisory_id, ecosystem, generation) > (?, ?, ?) order by advisory_id, ecosystem, generation limit ?`,
      [...after, PAGE_SIZE],
    );
    const last = rows.at(-1);
    if (!last) return;
    yield rows.filter((row) => row.ecosystem === ecosystem).map(({ id }) => id);
    after = [last.id, last.ecosystem, last.generation];
  }
}

/** Yields pages of the revisions after one generation and up to another, newest generation first. */
export async function* changesBetween(em: EntityManager, from: number, to: number): AsyncGenerator<PublishedChange[]> {
  for (let before = [to + 1, '']; ;) {
    // The lower bound is applied here: in SQL it misleads a planner without statistics into sorting the whole table.
    const rows = await em.execute<PublishedChange[]>(
      `select advisory_id as id, ecosystem, generation, packed, packages from advisory_revision
       where (generation, advisory_id) < (?, ?) order by generation desc, advisory_id desc limit ?`,
      [...before, PAGE_SIZE],
    );
    yield rows.filter(({ generation }) => generation > from);
    const last = rows[PAGE_SIZE - 1];
    if (!last || last.generation <= from) return;
    before = [last.generation, last.id];
  }
}

/** Deletes a page of what unfinished syncs left between the two generations. Returns false when nothing was left. */
export async function deleteAbandoned(em: EntityManager, published: number, current: number): Promise<boolean> {
  const { affectedRows } = await em.execute<{ affectedRows: number }>(
    `delete from advisory_revision where ctid = any (array(
       select ctid from advisory_revision where generation > ? and generation < ? order by generation limit ?))`,
    [published, current, PAGE_SIZE],
    'run',
  );
  return affectedRows > 0;
}

export async function deleteSuperseded(
  em: EntityManager,
  ecosystem: Ecosystem,
  generation: number,
  ids: readonly string[],
): Promise<void> {
  for (let start = 0; start < ids.length; start += PAGE_SIZE) {
    await em.execute(
      `delete from advisory_revision where ctid = any (array(
         select old.ctid from json_array_elements_text(?) as id
         cross join lateral (
           select ctid, generation from advisory_revision where advisory_id = id and ecosystem = ? offset 0
         ) as old
         where old.generation < ?))`,
      [JSON.stringify(ids.slice(start, start + PAGE_SIZE)), ecosystem, generation],
    );
  }
}
