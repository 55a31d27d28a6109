import { createAuthority } from '../../test/support/certificates.js';
import { DnsServer } from '../../test/support/dns-server.js';
import { startGitServer } from '../../test/support/git-server.js';
import { startLoopbackServer } from '../../test/support/loopback-server.js';
import { startMisconfiguredSite } from '../../test/support/pentest-sites.js';
import { startReceiver } from '../../test/support/webhook-receiver.js';
import { startFeeds } from './feeds.js';

export const GIT_TOKEN = 'a-token-for-the-upgrade-check';

/** A plain HTTP site, whose `faults` can be mended. */
async function startPlainSite() {
  const faults = new Set(['env', 'nosniff']);
  const server = await startLoopbackServer(({ url }, response) => {
    const leaks = url === '/.env' && faults.has('env');
    if (!faults.has('nosniff')) response.setHeader('x-content-type-options', 'nosniff');
    response.statusCode = leaks || ['/', '/account'].includes(url) ? 200 : 404;
    response.setHeader('content-type', leaks ? 'text/plain' : 'text/html; charset=utf-8');
    response.end(leaks ? 'APP_ENV=production\nDB_PASSWORD=made-up\n' : '<!doctype html><title>Blog</title>');
  });
  return { ...server, faults, url: server.url.replace('127.0.0.1', 'blog.example.test') };
}

/** The loopback servers that the release's records point at. They outlive the upgrade, as real ones do. */
export async function startSurroundings() {
  const authority = createAuthority();
  const host = 'shop.example.test';
  const servers = {
    feeds: await startFeeds(),
    dns: await DnsServer.start(),
    git: await startGitServer({ token: GIT_TOKEN }),
    receiver: await startReceiver(),
    shop: await startMisconfiguredSite({ host, tls: authority.good(host) }),
    blog: await startPlainSite(),
  };
  return {
    ...servers,
    env: { ...servers.feeds.env, ...servers.dns.env, NODE_EXTRA_CA_CERTS: authority.caFile },
    async close() {
      await Promise.all(Object.values(servers).map((server) => server.close()));
      authority.remove();
    },
  };
}
