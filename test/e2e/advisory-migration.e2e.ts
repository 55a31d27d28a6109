import 'reflect-metadata';
import { readLines, recordsNamed } from '../../dist/src/modules/advisories/advisory-bucket.queries.js';
import { packagesChangedSince } from '../../dist/src/modules/advisories/advisory-change.queries.js';
import { Database } from '../../dist/src/platform/database/database.js';
import { Log } from '../../dist/src/platform/logging/log.js';
import { SCHEMA } from '../../dist/src/schema.js';
import { createStorage } from '../support/storage.js';

const TIME = Date.parse('2025-01-01T00:00:00.123Z');
const packed = (id, name) => JSON.stringify([id, 1, 'High', false, 'Is it ?', ['CVE-1'], null, [], [[name, [['']]]]]);

it("moves each advisory's latest published revision into its bucket", async () => {
  const storage = await createStorage({ blank: true });
  const settings = { dataDir: storage.env.DATA_DIR, databaseUrl: storage.env.DATABASE_URL };
  const open = (migrations) => Database.open(settings, { ...SCHEMA, migrations }, new Log({ logLevel: 'silent' }));

  const before = await open(SCHEMA.migrations.filter(({ name }) => name < '0023'));
  await before.system().execute("insert into advisory_feed (ecosystem, generation) values ('npm', 3), ('nuget', 1)");
  for (const [id, ecosystem, generation, name, time = new Date(TIME)] of [
    ['GHSA-a', 'npm', 2, 'replaced'],
    ['GHSA-a', 'npm', 3, 'current'],
    ['GHSA-a', 'npm', 4, 'unpublished'],
    ['GHSA-a', 'nuget', 1, 'other'],
    ['GHSA-b', 'npm', 2, 'withdrawn'],
    ['GHSA-b', 'npm', 3],
    ['GHSA-c', 'npm', 2, 'vanished'],
    ['GHSA-c', 'npm', 3, undefined, null],
  ]) {
    const content = name
      ? [packed(id, name), `{"details":"${name}"}`, '{CVE-1}', `{${name}}`]
      : [null, null, '{}', '{}'];
    const values = [id, ecosystem, generation, time, ...content];
    await before.system().execute("insert into advisory_revision values (?, ?, ?, ?, '', ?, ?, ?, ?, '{}')", values);
  }
  await before.close();

  const after = await open(SCHEMA.migrations);
  const lines = [];
  for await (const page of readLines(after.system(), { ecosystem: 'npm' })) lines.push(...page);
  const lineOf = (name) => `GHSA-a\t${TIME}\t${packed('GHSA-a', name)}\t${name}`;
  expect(lines.sort()).toEqual([lineOf('current'), `GHSA-b\t${TIME}`]);
  for (const [ecosystem, name] of Object.entries({ npm: 'current', nuget: 'other' })) {
    const found = await recordsNamed(after.system(), ecosystem, ['CVE-1']);
    expect(found).toEqual([{ line: lineOf(name), details: `{"details":"${name}"}` }]);
  }
  expect([await packagesChangedSince(after.system(), 2), await packagesChangedSince(after.system(), 3)]).toEqual([
    null,
    [],
  ]);
  await after.close();
  await storage.remove();
});
