import type { EntityManager } from '@mikro-orm/postgresql';
import { Failure } from '../../core/model/errors.js';
import { AdoptedSecret } from './adopted-secret.entity.js';
import { InstanceSecret, type SecretSettings } from './instance-secret.js';

export async function sealedSecretIn(em: EntityManager): Promise<string | undefined> {
  return (await em.findOne(AdoptedSecret, 1, { disableIdentityMap: true }))?.sealed;
}

/**
 * Returns the key that the stored data needs. A process with another key is refused, because it could not decrypt the
 * stored secrets, and no other process could decrypt its own. A SECRET_KEY that is set later replaces the generated
 * key.
 */
export async function secretOfData(em: EntityManager, settings: SecretSettings): Promise<InstanceSecret> {
  const sealed = await sealedSecretIn(em);
  InstanceSecret.finishRotation(settings.dataDir, sealed);
  if (!sealed) {
    const own = InstanceSecret.load(settings);
    await em.upsert(AdoptedSecret, { id: 1, sealed: own.wrap(own) }, { onConflictAction: 'ignore' });
  }
  const secret = await adoptSecret(em, InstanceSecret.generatedIn(settings.dataDir), settings);
  if (secret) return secret;
  throw new Failure(
    'conflict',
    'The database was set up with another SECRET_KEY. Set that one; if it is lost, make a backup and restore it with --lost-secret-key.',
  );
}

/** Makes data that was encrypted with `former` readable with this instance's key. Returns undefined if neither fits. */
export async function adoptSecret(
  em: EntityManager,
  former: InstanceSecret | undefined,
  settings: SecretSettings,
): Promise<InstanceSecret | undefined> {
  const sealed = await sealedSecretIn(em);
  if (!sealed) return undefined;
  const opened = InstanceSecret.find(settings)?.unwrap(sealed);
  if (opened) return opened;
  const secret = former?.unwrap(sealed);
  if (!secret) return undefined;
  const own = InstanceSecret.load(settings);
  const adopted = own.wrap(secret);
  await em.upsert(AdoptedSecret, { id: 1, sealed: adopted });
  return own.unwrap(adopted);
}
