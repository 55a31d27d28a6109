import type { EntityManager, Kysely, MikroORM } from '@mikro-orm/postgresql';
import pg from 'pg';
import { Failure } from '../../core/model/errors.js';
import { MEGABYTE } from '../../core/model/units.js';
import type { Entry, Header, Heading, Row } from './backup-file.js';

const BATCH_CHARACTERS = 4 * MEGABYTE;
/** The protocol counts a statement's parameters in 16 bits. */
const BATCH_VALUES = 10_000;

const TABLES = `
  select tablename from pg_tables where schemaname = current_schema() and tablename <> 'mikro_orm_migrations'
    and not exists (select from pg_depend where objid = format('%I.%I', schemaname, tablename)::regclass and deptype = 'e')`;

const FOREIGN_KEYS = `
  select format('alter table %s drop constraint %I', conrelid::regclass, conname) as "drop",
    format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) as "add"
  from pg_constraint
  where contype = 'f' and connamespace = (select oid from pg_namespace where nspname = current_schema()) order by oid`;

export interface Loading {
  readonly header: Header;
  readonly entries: AsyncIterable<Entry>;
  readonly signal?: AbortSignal;
  /** This step runs last, in the same transaction, after the tables have been migrated to this version. */
  readonly finish: (transaction: EntityManager) => Promise<void>;
}

/** Makes the backup's tables in an empty database, fills them, and migrates them. All of it is one transaction. */
export async function load({ em, migrator }: MikroORM, { header, entries, signal, finish }: Loading): Promise<void> {
  if ((await em.execute(TABLES)).length > 0) {
    const advice = 'Restore into a new DATA_DIR or a new database, before the service first starts on it.';
    throw new Failure('conflict', `The database is not empty, so it was left alone. ${advice}`);
  }
  // The migrator makes its own table on first use, outside the transaction that it is given.
  await migrator.getExecuted();
  await em.fork().transactional(async (tx) => {
    const transaction = tx.getTransactionContext<Kysely<unknown>>();
    if (!transaction) throw new Error('No transaction is open.');
    await tx.execute('set local statement_timeout = 0');
    await migrator.up({ migrations: [...header.migrations], transaction });

    // Without foreign keys, tables and rows may come in any order. Adding them again checks every row.
    const keys = await tx.execute<{ drop: string; add: string }[]>(FOREIGN_KEYS);
    for (const { drop } of keys) await tx.execute(drop);
    await fill(transaction, entries, signal);
    for (const { add } of keys) await tx.execute(add);
    for (const [name, next] of Object.entries(header.sequences)) {
      await tx.execute('select setval(quote_ident(?), ?, false)', [name, next]);
    }

    await migrator.up({ transaction });
    await finish(tx);
    for (const { tablename } of await tx.execute<{ tablename: string }[]>(TABLES)) {
      await tx.execute(`analyze ${pg.escapeIdentifier(tablename)}`);
    }
    signal?.throwIfAborted();
  });
}

async function fill(transaction: Kysely<unknown>, entries: AsyncIterable<Entry>, signal?: AbortSignal): Promise<void> {
  // The ORM would write the values into the statement's text, which costs many times their size.
  const run = (sql: string, parameters: Row = []): Promise<unknown> =>
    transaction.executeQuery({
      sql,
      parameters,
      query: { kind: 'RawNode', sqlFragments: [sql], parameters: [] },
      queryId: { queryId: 'restore' },
    });
  let heading: Heading | undefined;
  let [rows, characters]: [Row[], number] = [[], 0];
  const flush = async (): Promise<void> => {
    signal?.throwIfAborted();
    if (heading && rows.length > 0) await run(insertSql(heading, rows.length), rows.flat());
    [rows, characters] = [[], 0];
  };
  for await (const entry of entries) {
    if (Array.isArray(entry)) {
      rows.push(entry);
      for (const value of entry) characters += value?.length ?? 0;
      if (characters >= BATCH_CHARACTERS || rows.length * entry.length >= BATCH_VALUES) await flush();
    } else if ('table' in entry) {
      await flush();
      heading = entry;
      // Rows that a migration inserts are in the backup too.
      await run(`delete from ${pg.escapeIdentifier(entry.table)}`);
    }
  }
  await flush();
}

function insertSql({ table, columns }: Heading, count: number): string {
  const placeholders = (row: number): string =>
    `(${columns.map((_, at) => `$${row * columns.length + at + 1}`).join()})`;
  const values = Array.from({ length: count }, (_, row) => placeholders(row)).join();
  const names = columns.map(pg.escapeIdentifier).join();
  return `insert into ${pg.escapeIdentifier(table)} (${names}) overriding system value values ${values}`;
}
