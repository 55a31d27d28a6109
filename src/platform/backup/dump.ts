import { randomBytes } from 'node:crypto';
import pg from 'pg';
import { MEGABYTE } from '../../core/model/units.js';
import { VERSION } from '../config/version.js';
import type { Entry, Header, Heading, Row } from './backup-file.js';

const BATCH_BYTES = 16 * MEGABYTE;
const BATCH_ROWS = 1000;
const AS_TEXT = { getTypeParser: () => String } as pg.CustomTypesConfig;

/** Fixes the text form of values, whatever the server's defaults. */
const BEGIN = `
  begin isolation level repeatable read read only;
  set local datestyle = iso; set local intervalstyle = iso_8601; set local extra_float_digits = 3;
  set local bytea_output = hex; set local statement_timeout = 0; set local idle_in_transaction_session_timeout = 0;
  set local synchronize_seqscans = off`;

// octet_length reads the size of a long value without fetching it.
const TABLES = `
  select relname as "table", array_agg(attname::text order by attnum) as columns,
    string_agg(format('coalesce(%s(%I), 0)::bigint',
      case when atttypid in ('text'::regtype, 'bytea'::regtype) then 'octet_length' else 'pg_column_size' end,
      attname), ' + ') filter (where attlen < 0) as width
  from pg_class join pg_attribute on attrelid = pg_class.oid
  where relnamespace = (select oid from pg_namespace where nspname = current_schema())
    and relkind = 'r' and relname <> 'mikro_orm_migrations'
    and attnum > 0 and not attisdropped and attgenerated = ''
    and not exists (select from pg_depend where objid = pg_class.oid and deptype = 'e')
  group by relname order by relname`;

const SEQUENCES = `
  select coalesce(json_object_agg(sequencename, (last_value + increment_by)::text), '{}') as sequences
  from pg_sequences
  where schemaname = current_schema() and last_value is not null and sequencename not like 'mikro_orm_migrations%'`;

/** A killed command leaves its cursors in the embedded database's one session. */
const ABANDONED = `select name from pg_cursors where name like 'backup%' and creation_time < now() - interval '6 hours'`;

interface Cursor extends Heading {
  readonly name: string;
  readonly batchRows: number;
}

/**
 * Reads every table from one snapshot. The embedded database runs one transaction at a time, so there the rows are
 * copied into cursors `with hold`, and the service keeps running while they are read.
 */
export async function* dump(
  config: pg.PoolConfig,
  { embedded, secret }: { readonly embedded: boolean; readonly secret: Header['secret'] },
): AsyncGenerator<Entry[]> {
  const Client = (config.Client ?? pg.Client) as typeof pg.Client;
  // A lost connection also fails the statement under way.
  const client = new Client(config).on('error', () => undefined);
  await client.connect();
  const cursors: Cursor[] = [];
  const close = (name: string): Promise<unknown> => client.query(`close ${pg.escapeIdentifier(name)}`);
  try {
    for (const { name } of (await client.query<{ name: string }>(ABANDONED)).rows) await close(name);
    await client.query(BEGIN);
    const createdAt = new Date().toISOString();
    const executed = await client.query<{ name: string }>('select name from mikro_orm_migrations order by id');
    for (const table of (await client.query<Heading & { width: string | null }>(TABLES)).rows) {
      cursors.push(await declare(client, table, embedded));
    }
    const sequences = (await client.query<Pick<Header, 'sequences'>>(SEQUENCES)).rows[0]?.sequences ?? {};
    if (embedded) await client.query('commit');

    yield [{ release: VERSION, createdAt, migrations: executed.rows.map(({ name }) => name), sequences, secret }];
    for (const { name, table, columns, batchRows } of cursors) {
      yield [{ table, columns }];
      for (let more = true; more;) {
        const text = `fetch ${batchRows} from ${name}`;
        const { rows } = await client.query<Row>({ text, rowMode: 'array', types: AS_TEXT });
        yield rows;
        more = rows.length === batchRows;
      }
    }
  } finally {
    for (const { name } of cursors) await close(name).catch(() => undefined);
    await client.end();
  }
}

async function declare(
  client: pg.Client,
  { table, columns, width }: Heading & { width: string | null },
  hold: boolean,
): Promise<Cursor> {
  const name = `backup_${randomBytes(8).toString('hex')}`;
  const from = `from ${pg.escapeIdentifier(table)}`;
  const { rows } = await client.query<{ widest: string | null }>(`select max(${width ?? 0}) as widest ${from}`);
  const list = columns.map(pg.escapeIdentifier).join();
  await client.query(`declare ${name} no scroll cursor ${hold ? 'with hold' : ''} for select ${list} ${from}`);
  const fitting = Math.ceil(BATCH_BYTES / (Number(rows[0]?.widest) + 1));
  return { name, table, columns, batchRows: Math.min(BATCH_ROWS, fitting) };
}
