// Stores data with the last release, then opens it with today's build and compares the answers.
//   node scripts/check-upgrade.js [--write-fixture]
// With TEST_DATABASE_URL it checks PostgreSQL too. With --write-fixture it checks nothing, and writes the release's
// backup and answers to test/fixtures/releases.
import { register } from 'node:module';
import { parseArgs } from 'node:util';

const { values } = parseArgs({ options: { 'write-fixture': { type: 'boolean' } } });

register('./typescript-hooks.js', import.meta.url);
const { run } = await import('./upgrade/run.js');
await run({ writesFixture: values['write-fixture'] });
