import pg from 'pg';

// Autovacuum's rules: a table is due after a share of it has changed, or when its transaction ids grow old.
// Long values lie in TOAST tables ('t'), which count apart: one replaced row can leave megabytes there.
const STATEMENTS_DUE = `
  WITH tables AS (
  SELECT oid::regclass AS name,
         pg_stat_get_dead_tuples(oid) > 50 + 0.05 * greatest(reltuples, 0) OR age(relfrozenxid) > 200000000 AS bloated,
         relkind <> 't' AND pg_stat_get_mod_since_analyze(oid) > 50 + 0.1 * greatest(reltuples, 0) AS stale
  FROM pg_class WHERE relkind IN ('r', 'm', 't') AND relpersistence <> 't')
  SELECT format('VACUUM (ANALYZE %s) %s', stale::text, name) AS sql FROM tables WHERE bloated
  UNION ALL SELECT format('ANALYZE %s', name) FROM tables WHERE stale AND NOT bloated`;

const UNDEFINED_TABLE = '42P01';

/**
 * Does the work of autovacuum, which PGlite lacks. Each table is one statement, so other queries can run in between.
 */
export async function vacuumAndCheckpoint(config: pg.ClientConfig): Promise<void> {
  const client = new pg.Client(config);
  // A lost connection also fails the statement under way, which is how it is reported.
  client.on('error', () => undefined);
  await client.connect();
  try {
    await client.query('SELECT pg_stat_force_next_flush()');
    const { rows } = await client.query<{ sql: string }>(STATEMENTS_DUE);
    for (const { sql } of rows) {
      await client.query(sql).catch((error: unknown) => {
        if (!(error instanceof pg.DatabaseError && error.code === UNDEFINED_TABLE)) throw error;
      });
    }
    await client.query('CHECKPOINT');
  } finally {
    await client.end();
  }
}
