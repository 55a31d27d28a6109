import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const MAKE_TEMPLATES = fileURLToPath(new URL('./make-templates.js', import.meta.url));

/** Initialising and migrating a database takes seconds, so it is done once and each test copies the result. */
export default function setUp() {
  process.env.TEST_SCRATCH = mkdtempSync(join(tmpdir(), 'lockwarden-test-'));
  process.env.TEST_PID_FOLDER = mkdtempSync(join(process.env.TEST_SCRATCH, 'pids-'));
  process.env.TEST_DATABASE_PREFIX = `lockwarden_test_${randomUUID().slice(0, 8)}_`;
  process.env.TEST_TEMPLATE_DATABASE = `${process.env.TEST_DATABASE_PREFIX}template`;
  process.env.NODE_COMPILE_CACHE ??= join(process.env.TEST_SCRATCH, 'compiled');
  execFileSync(process.execPath, [MAKE_TEMPLATES], { stdio: 'inherit' });
}
