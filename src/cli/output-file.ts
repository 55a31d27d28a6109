import { existsSync, lstatSync, rmSync, statSync, truncateSync } from 'node:fs';
import { Failure, messageOf } from '../core/model/errors.js';

/** Clears a result's file before the work begins, so that an earlier run's cannot pass for that of one that fails. */
export function discardEarlier(path: string | undefined): void {
  // A link may be /dev/stdout.
  if (!path || path === '-' || !existsSync(path) || !lstatSync(path).isFile()) return;
  try {
    rmSync(path);
  } catch {
    // A file that is mounted into a container can be written, but not removed.
    try {
      truncateSync(path);
    } catch (error) {
      throw new Failure('invalid', `${path} could not be written: ${messageOf(error)}.`);
    }
  }
}

export function isSameFile(...paths: [string | undefined, string | undefined]): boolean {
  const [a, b] = paths.map((path) => (path && existsSync(path) ? statSync(path, { bigint: true }) : undefined));
  return a !== undefined && a.ino === b?.ino && a.dev === b.dev;
}
