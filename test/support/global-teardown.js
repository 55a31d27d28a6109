import { rmSync } from 'node:fs';
import { killRecordedChildren } from './child-processes.js';
import { dropDatabasesStartingWith } from './postgres.js';

export default async function tearDown() {
  killRecordedChildren();
  // A process that has just been killed may still add a file.
  rmSync(process.env.TEST_SCRATCH, { recursive: true, force: true, maxRetries: 5 });
  if (process.env.TEST_DATABASE_URL) await dropDatabasesStartingWith(process.env.TEST_DATABASE_PREFIX);
}
