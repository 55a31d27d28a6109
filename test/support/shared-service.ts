import { DnsServer } from './dns-server.js';
import { createOrganization, PASSWORD } from './people.js';
import { TestService } from './service.js';

/**
 * A new organization on the service that the files of one Jest worker share, which has the starter advisories and the
 * settings in environment.js. `owner`, `admin` and `session` belong to that organization, and `dns` answers the
 * service's look-ups. Call `join` once in a file; there is nothing to dispose of.
 *
 * Start a `TestService` instead for other settings or advisories, for a restart, and for whatever reaches beyond one
 * organization: sign-in throttling, rate limits, metrics and the instance administrator. SQL must leave other
 * organizations' rows alone.
 */
export class SharedService extends TestService {
  organizationId;
  session;
  dns;

  static async join() {
    const { service: serviceProcess, env, dnsSocket } = await globalThis.workerService();
    const service = new SharedService(undefined, { ...env });
    service.process = serviceProcess;
    service.dns = new DnsServer(dnsSocket);
    const { id, email, session, key, secret } = await createOrganization(service, 'Tests');
    const owner = { email, password: PASSWORD, key: secret };
    return Object.assign(service, { organizationId: id, owner, session, admin: key });
  }

  restart() {
    return Promise.reject(new Error('A test that restarts the service needs a TestService of its own.'));
  }

  kill() {
    return Promise.reject(new Error('A test that stops the service needs a TestService of its own.'));
  }
}
