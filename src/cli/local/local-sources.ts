import type { AuditSources } from '../../core/audit/run-audit.js';
import { messageOf } from '../../core/model/errors.js';
import type { Variables } from '../../platform/config/environment.js';
import type { OperatorHttpClient } from '../../upstream/http/operator-http-client.js';
import { RegistryHub } from '../../upstream/registries/registry-hub.js';
import { say } from '../terminal.js';
import { localSettings } from './local-settings.js';
import { withAdvisories } from './open-advisories.js';
import { RegistryStore } from './registry-store.js';

/** The sources last until `work` ends. It is run again when the cache turns out damaged, so it must print nothing. */
export async function withLocalSources<T>(
  work: (sources: AuditSources) => Promise<T>,
  env: Variables = process.env,
): Promise<T> {
  const settings = localSettings(env);
  const store = new RegistryStore(settings.cacheDir);
  const onStoreError = (error: unknown): void => say(`Registries' answers are not cached: ${messageOf(error)}`);
  // The HTTP client takes longer to load than a warm audit takes to run.
  let http: Promise<OperatorHttpClient> | undefined;
  const connect = async (): Promise<OperatorHttpClient> =>
    new (await import('../../upstream/http/operator-http-client.js')).OperatorHttpClient();
  const hub = new RegistryHub({
    http: { read: async (address, options, read) => (await (http ??= connect())).read(address, options, read) },
    defaults: settings.registryUrls,
    privateRegistries: settings.privateRegistries,
    store,
    onStoreError,
  });
  const access = { includePrivate: true, deadlineMs: settings.registryDeadlineMs };
  try {
    return await withAdvisories(settings, (advisories) => work({ advisories, registry: hub.forAudit(access) }));
  } finally {
    await hub.close();
    await http?.then(
      (client) => client.close(),
      () => undefined,
    );
    await store.save().catch(onStoreError);
  }
}
