import type { MikroORM } from '@mikro-orm/postgresql';
import { Failure } from '../../core/model/errors.js';

/** Sets up an empty database, and refuses one of another version or another program. */
export async function checkOrSetUp({ em, migrator }: MikroORM, migrationCount: number): Promise<void> {
  const tables = await em.execute<{ name: string }[]>(
    "select tablename as name from pg_tables where schemaname = current_schema() and tablename <> 'mikro_orm_migrations'",
  );
  if (tables.length === 0) return void (await migrator.up());
  // In a pipeline, DATABASE_URL often belongs to the project under test.
  if (!tables.some(({ name }) => name === 'advisory_feed')) {
    throw new Failure('conflict', "The database holds another program's tables, so it was left alone.");
  }
  const { length } = await migrator.getExecuted();
  if (length === migrationCount) return;
  const [age, advice] =
    length < migrationCount
      ? ['an older', 'start this version of the service once to upgrade it']
      : ['a newer', "use that version's command"];
  throw new Failure('conflict', `The database belongs to ${age} version of Lockwarden: ${advice}.`);
}
