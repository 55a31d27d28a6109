import type { MikroORM } from '@mikro-orm/postgresql';
import { Failure } from '../../core/model/errors.js';
import { checkBackup, type Header, type Summary, writeBackup } from '../../platform/backup/backup-file.js';
import { dump } from '../../platform/backup/dump.js';
import { InstanceSecret, type SecretSettings } from '../../platform/secrets/instance-secret.js';
import { sealedSecretIn } from '../../platform/secrets/secret-of-data.js';
import { EXIT } from '../exit-status.js';
import { plain, print, say } from '../terminal.js';
import { serviceSettings, withServiceDatabase } from '../operator/service-database.js';

export async function backup(
  path = `lockwarden-${new Date().toISOString().replace(/[-:]|\.\d+/g, '')}.backup`,
): Promise<number> {
  const settings = serviceSettings();
  const { source, secret } = await withServiceDatabase(
    settings,
    { create: false, prepare },
    async ({ database, name, signal }) => {
      const sealed = await sealedSecretIn(database.system());
      InstanceSecret.finishRotation(settings.dataDir, sealed);
      const secret = keyOpening(sealed, settings);
      await writeBackup(path, dump(database.clientConfig, { embedded: !settings.databaseUrl, secret }), signal);
      return { source: name, secret };
    },
  );
  print(plain(`Backed up ${source} to ${path}: ${describe(await checkBackup(path))}.`));
  if (secret?.generated) say('The file holds the generated secret key. Guard it as you guard the data folder.');
  else say("The file does not hold the service's SECRET_KEY, and restoring needs it. Keep it too.");
  if (!secret && settings.secretKey) say("The SECRET_KEY that is set here is not the service's.");
  return EXIT.passed;
}

/** The command may lack the service's settings, so a key counts only if it opens the data. */
function keyOpening(sealed: string | undefined, { secretKey, dataDir }: SecretSettings): Header['secret'] {
  const given = secretKey ? InstanceSecret.of(secretKey) : undefined;
  const key = [given, InstanceSecret.generatedIn(dataDir)].find((each) => each && (!sealed || each.unwrap(sealed)));
  return key && { fingerprint: key.fingerprint, generated: key === given ? undefined : key.reveal() };
}

/** A database of any version can be backed up, since its tables come from its own catalog. */
async function prepare({ em }: MikroORM): Promise<void> {
  const [found] = await em.execute<{ ours: boolean }[]>("select to_regclass('advisory_feed') is not null as ours");
  if (!found?.ours) throw new Failure('not-found', "The database holds none of Lockwarden's tables to back up.");
}

export function describe({ header, rows }: Summary): string {
  return `${rows.toLocaleString('en')} rows as of ${header.createdAt}`;
}
