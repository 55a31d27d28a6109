import 'reflect-metadata';
import { LockMode } from '@mikro-orm/postgresql';
import { Failure } from '../../core/model/errors.js';
import { listSome } from '../../core/model/excerpt.js';
import { Environment } from '../../platform/config/environment.js';
import { atLeast } from '../../platform/config/readers.js';
import type { Settings } from '../../platform/config/settings.js';
import { AdoptedSecret } from '../../platform/secrets/adopted-secret.entity.js';
import { InstanceSecret } from '../../platform/secrets/instance-secret.js';
import { sealedSecretIn } from '../../platform/secrets/secret-of-data.js';
import { EXIT } from '../exit-status.js';
import { reseal, type Resealed } from '../operator/reseal.js';
import { type ServiceDatabase, serviceSettings, withServiceDatabase } from '../operator/service-database.js';
import { plain, print, say } from '../terminal.js';

export async function rotateSecretKey(): Promise<number> {
  const settings = serviceSettings();
  const given = readNewKey(settings);
  const outcome = await withServiceDatabase(settings, { create: false }, (service) => rotate(service, settings, given));
  if (outcome) {
    print(plain(`Rotated the secret key. Stored secrets that were encrypted again: ${outcome.count}.`));
    if (outcome.unreadable.length > 0) {
      say(`The old key did not open these either, so enter their secrets again: ${listSome(outcome.unreadable)}.`);
    }
  } else print('The database already uses NEW_SECRET_KEY.');
  if (given) say("Set SECRET_KEY to NEW_SECRET_KEY's value for every process, unset NEW_SECRET_KEY, and start them.");
  const earlier = settings.secretKey ? 'still need the old SECRET_KEY' : 'hold the old key, and restore as before';
  say(`Take a new backup. Earlier ones ${earlier}.`);
  return EXIT.passed;
}

/** Returns undefined when a generated key is to be replaced by another. */
function readNewKey({ secretKey }: Settings): InstanceSecret | undefined {
  const env = new Environment(process.env);
  const key = env.read('NEW_SECRET_KEY', atLeast(32));
  env.demand(!secretKey || env.has('NEW_SECRET_KEY'), 'NEW_SECRET_KEY must hold the key that replaces SECRET_KEY');
  env.demand(!key || key !== secretKey, 'NEW_SECRET_KEY is the same as SECRET_KEY');
  env.finish();
  return key === undefined ? undefined : InstanceSecret.of(key);
}

/** One transaction does it all, and the new key is stored before that commits. Undefined means done already. */
async function rotate(
  { database, signal }: ServiceDatabase,
  settings: Settings,
  given: InstanceSecret | undefined,
): Promise<Resealed | undefined> {
  const { dataDir } = settings;
  // The key's files may change only under the data folder's lock.
  if (!settings.databaseUrl && !database.embedded) {
    throw new Failure('conflict', 'The service is running. Stop it, and run this command again.');
  }
  const outcome = await database.system().transactional(async (transaction) => {
    const options = { lockMode: LockMode.PESSIMISTIC_WRITE, disableIdentityMap: true } as const;
    const sealed = (await transaction.findOne(AdoptedSecret, 1, options))?.sealed;
    if (!sealed) throw new Failure('not-found', 'There is no key yet: the first start of the service sets one.');
    InstanceSecret.finishRotation(dataDir, sealed);
    const old = InstanceSecret.find(settings)?.unwrap(sealed) ?? InstanceSecret.generatedIn(dataDir)?.unwrap(sealed);
    if (!old && given?.unwrap(sealed)) return undefined;
    if (!old) throw new Failure('conflict', 'The database was set up with another SECRET_KEY. Set that one.');

    // The data gets a new key too, since the old SECRET_KEY and any earlier backup would reveal the present one.
    const fresh = InstanceSecret.random();
    const resealed = await reseal(transaction, old, fresh, signal);
    const own = given ?? InstanceSecret.generateNext(dataDir);
    await transaction.nativeUpdate(AdoptedSecret, { id: 1 }, { sealed: own.wrap(fresh) });
    return resealed;
  });
  InstanceSecret.finishRotation(dataDir, await sealedSecretIn(database.system()));
  return outcome;
}
