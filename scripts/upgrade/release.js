import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The commit of the last release. */
export const RELEASE = 'fef355d';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Builds the release with its own lockfile, unless an earlier run has, and gives the path of its command. */
export function buildRelease() {
  const folder = join(ROOT, '.cache', 'releases', RELEASE);
  const stamp = join(folder, '.ready');
  if (!existsSync(stamp)) {
    console.log(`Building ${RELEASE}…`);
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    const run = (command, ...args) => execFileSync(command, args, { cwd: folder, stdio: 'inherit' });
    run('git', '-C', ROOT, 'archive', '--output', join(folder, 'source.tar'), RELEASE);
    run('tar', '-xf', 'source.tar');
    run('npm', 'ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error');
    run('npm', 'run', '--silent', 'build');
    writeFileSync(stamp, '');
  }
  return join(folder, 'dist/src/cli/main.js');
}
