import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { CLI, INHERITED } from './service-process.js';
import { scratchFolder } from './storage.js';

/** Runs the built command to its end. It inherits no settings and no cache, and is always offline. */
export async function runCli(
  words,
  { env = {}, cwd = scratchFolder(), input = '', closeStdout = false, onStart } = {},
) {
  const child = spawn(process.execPath, [CLI, ...words], {
    cwd,
    env: { ...INHERITED, LOCKWARDEN_CACHE_DIR: scratchFolder(), ...env, OFFLINE: 'true' },
  });
  onStart?.(child);
  child.stdin.on('error', () => undefined).end(input);
  if (closeStdout) child.stdout.destroy();
  const output = closeStdout ? '' : text(child.stdout);
  const [stdout, stderr, [status]] = await Promise.all([output, text(child.stderr), once(child, 'close')]);
  return { status, stdout, stderr };
}
