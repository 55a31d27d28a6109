// Jest loads this module once in each worker, outside the test files, so what it starts lasts from file to file.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { TestEnvironment } from 'jest-environment-node';
import { DEFAULTS } from './service-defaults.js';
import { ServiceProcess } from './service-process.js';
import { createStorage } from './storage.js';

const SETTINGS = {
  OUTBOUND_ALLOW_CIDRS: '127.0.0.1/32',
  PENTEST_REQUESTS_PER_SECOND: '1000',
  // A failed delivery is not tried again while a later file runs.
  WEBHOOK_BACKOFF_MS: '3600000',
  // No answer may depend on the database's time zone.
  PGOPTIONS: '-c timezone=Asia/Tokyo',
};

let shared;

async function startSharedService() {
  const dnsSocket = createSocket('udp4').unref();
  await once(dnsSocket.bind(0, '127.0.0.1'), 'listening');
  const storage = await createStorage();
  const env = { ...DEFAULTS, ...storage.env, ...SETTINGS, DNS_SERVERS: `127.0.0.1:${dnsSocket.address().port}` };
  const service = await new ServiceProcess(env).ready();
  // The children must not keep a worker from exiting. They are killed when it exits, or by the global teardown.
  for (const child of [service.child, storage.redis].filter(Boolean)) {
    for (const handle of [child, ...child.stdio]) handle?.unref();
  }
  // If the service crashes, only the file that was using it fails.
  void service.exited.then(() => (shared = undefined));
  return { service, env, dnsSocket };
}

export default class ServiceEnvironment extends TestEnvironment {
  async setup() {
    await super.setup();
    this.global.workerService = () => (shared ??= startSharedService());
  }

  async teardown() {
    const started = await shared?.catch(() => (shared = undefined));
    started?.dnsSocket.removeAllListeners('message');
    await super.teardown();
  }
}
