// A process on a database server may be running when the key is rotated. It must store nothing with the old key.
import { setTimeout } from 'node:timers/promises';
import { LockMode, type EntityManager } from '@mikro-orm/postgresql';
import { Failure } from '../../core/model/errors.js';
import type { Database } from '../database/database.js';
import { AdoptedSecret } from './adopted-secret.entity.js';
import type { InstanceSecret } from './instance-secret.js';
import { sealedSecretIn } from './secret-of-data.js';

const CHECK_MS = 10_000;

/** Call it in each transaction that stores a sealed value. A rotation waits for that transaction, and then sees it. */
export async function holdSecret(transaction: EntityManager, secret: InstanceSecret): Promise<void> {
  const options = { lockMode: LockMode.PESSIMISTIC_READ, disableIdentityMap: true } as const;
  const row = await transaction.findOne(AdoptedSecret, 1, options);
  if (row && !secret.isWrappedIn(row.sealed)) throw rotated();
}

/** Resolves once the key has been rotated. It never settles after `stopping` has aborted. */
export async function whenRotated(database: Database, secret: InstanceSecret, stopping: AbortSignal): Promise<Error> {
  for (;;) {
    await setTimeout(CHECK_MS, undefined, { ref: false });
    if (stopping.aborted) return new Promise(() => undefined);
    // An outage is reported by the work that it holds up.
    const sealed = await sealedSecretIn(database.system()).catch(() => undefined);
    if (sealed && !secret.isWrappedIn(sealed)) return rotated();
  }
}

function rotated(): Failure {
  return new Failure('unavailable', 'The secret key has been rotated. Restart this process with the new SECRET_KEY.');
}
