import type { EntityManager } from '@mikro-orm/postgresql';
import { WINDOW_SECONDS } from './local-window.js';

/** Admits as many of `wanted` requests as the limit allows, under the row's lock and by the database's clock. */
export async function admitShared(em: EntityManager, key: string, wanted: number, limit: number): Promise<number> {
  const second = 'floor(extract(epoch from now()))::bigint';
  const first = Math.min(wanted, limit);
  const [{ admitted }] = await em.execute<[{ admitted: number }]>(
    `insert into rate_limit_window as stored (key, hits, admitted, used_at)
     values (?, jsonb_build_object(${second}, ?), ?, now())
     on conflict (key) do update set used_at = now(), (hits, admitted) = (
       select recent || jsonb_build_object(${second}, coalesce((recent ->> ${second}::text)::int, 0) + allowed), allowed
       from (select coalesce(jsonb_object_agg(hit.key, hit.value), '{}') as recent,
                    greatest(0, least(?, ? - coalesce(sum(hit.value::int), 0))) as allowed
             from jsonb_each(stored.hits) hit where hit.key::bigint > ${second} - ?) counted)
     returning admitted`,
    [key, first, first, wanted, limit, WINDOW_SECONDS],
  );
  return admitted;
}

export async function deleteIdleWindows(em: EntityManager): Promise<void> {
  await em.execute('delete from rate_limit_window where used_at < now() - make_interval(secs => ?)', [WINDOW_SECONDS]);
}
