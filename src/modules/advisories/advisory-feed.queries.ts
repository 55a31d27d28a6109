import type { EntityManager } from '@mikro-orm/postgresql';
import type { Ecosystem } from '../../core/model/ecosystem.js';
import type { OsvCursor } from '../../upstream/feeds/osv-sync.js';

/** Holds only while the generation is still claimed, and makes a new claim wait for the statement. */
export const STILL_CLAIMED = 'exists (select from advisory_claim where generation = ? for share)';

export interface Publication {
  readonly changed: boolean;
  readonly liveCount: number;
  readonly cursor: OsvCursor;
}

/** Takes the next generation, which ends any other sync's right to write. */
export async function claimGeneration(em: EntityManager, ecosystem: Ecosystem): Promise<number> {
  const [{ generation }] = await em.execute<[{ generation: number }]>(
    `insert into advisory_claim as claim (id, generation) values (1, 1)
     on conflict (id) do update set generation = claim.generation + 1
     returning generation`,
  );
  await em.execute(
    `insert into advisory_feed as feed (ecosystem) values (?)
     on conflict (ecosystem) do update
     set ended_at = null, error = case when feed.ended_at is null then ? else feed.error end`,
    [ecosystem, 'The last sync was interrupted.'],
  );
  return generation;
}

/** Makes a generation's revisions count, all at once. False when the claim was lost. */
export async function publishGeneration(
  em: EntityManager,
  ecosystem: Ecosystem,
  generation: number,
  { changed, liveCount, cursor }: Publication,
): Promise<boolean> {
  const now = new Date();
  const rows = await em.execute<unknown[]>(
    `update advisory_feed
     set generation = greatest(generation, ?), live_count = ?, cursor = ?, synced_at = ?, ended_at = ?,
         failures = 0, error = null
     where ecosystem = ? and ${STILL_CLAIMED}
     returning ecosystem`,
    [changed ? generation : 0, liveCount, JSON.stringify(cursor), now, now, ecosystem, generation],
  );
  return rows.length > 0;
}

export async function recordFailure(
  em: EntityManager,
  ecosystem: Ecosystem,
  generation: number,
  error: string,
): Promise<void> {
  await em.execute(
    `update advisory_feed set ended_at = ?, failures = failures + 1, error = ? where ecosystem = ? and ${STILL_CLAIMED}`,
    [new Date(), error, ecosystem, generation],
  );
}
