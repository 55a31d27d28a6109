import pg from 'pg';

export async function query(config, text, values) {
  // A broken connection also rejects the query.
  const client = new pg.Client(config).on('error', () => undefined);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

const server = () => ({ connectionString: process.env.TEST_DATABASE_URL });

/** Makes a database on the server of TEST_DATABASE_URL, and returns its URL. */
export async function createDatabase(name, template = 'template1') {
  await query(server(), `create database ${name} template ${template}`);
  return Object.assign(new URL(process.env.TEST_DATABASE_URL), { pathname: `/${name}` }).href;
}

export const dropDatabase = (name) => query(server(), `drop database ${name} with (force)`);

export async function dropDatabasesStartingWith(prefix) {
  const rows = await query(server(), 'select datname from pg_database where starts_with(datname, $1)', [prefix]);
  for (const { datname } of rows) await dropDatabase(datname);
}
