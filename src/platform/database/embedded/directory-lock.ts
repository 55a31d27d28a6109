import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, messageOf } from '../../../core/model/errors.js';

/**
 * Takes the kernel's lock on a file in the folder and returns the function that releases it. The kernel drops the
 * lock when the process ends, however it ends, and it holds between containers on one volume. The file is never
 * removed: two processes could then lock two different files of one name.
 */
export async function lockDirectory(folder: string): Promise<() => void> {
  const { tryLock } = await import('fs-native-extensions').catch((error: unknown) => {
    throw new Failure(
      'unavailable',
      `The embedded database needs glibc Linux, macOS or Windows on x64 or arm64, so set DATABASE_URL here (${messageOf(error).split('\n')[0]}).`,
    );
  });
  const descriptor = openSync(join(folder, 'lock'), 'a+', 0o600);
  try {
    if (tryLock(descriptor)) return () => closeSync(descriptor);
  } catch (error) {
    // Windows reports a held lock as EBUSY.
    if ((error as NodeJS.ErrnoException).code !== 'EBUSY') {
      closeSync(descriptor);
      throw new Failure(
        'unavailable',
        `The data folder ${folder} cannot be locked (${messageOf(error)}): put DATA_DIR on a local disk, or set DATABASE_URL.`,
      );
    }
  }
  closeSync(descriptor);
  throw new Failure(
    'conflict',
    `The data folder ${folder} is in use by another Lockwarden process: stop that process, choose another DATA_DIR, or set DATABASE_URL to run several.`,
  );
}
