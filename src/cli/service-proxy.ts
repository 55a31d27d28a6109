import { Failure } from '../core/model/errors.js';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

export interface ProxySettings {
  readonly httpProxy: string;
  readonly httpsProxy: string;
  readonly noProxy: string;
}

/** Returns undefined when no proxy is set, and for a loopback address, which a proxy would take for its own machine. */
export function proxySettingsFor(url: URL, env: NodeJS.ProcessEnv): ProxySettings | undefined {
  const plain = env.http_proxy || env.HTTP_PROXY;
  const proxy = (url.protocol === 'https:' && (env.https_proxy || env.HTTPS_PROXY)) || plain;
  if (!proxy || LOOPBACK.test(url.hostname)) return undefined;
  // As with curl, `host:port` means an HTTP proxy.
  const address = proxy.includes('://') ? proxy : `http://${proxy}`;
  if (!URL.canParse(address)) throw new Failure('invalid', 'HTTPS_PROXY or HTTP_PROXY is not a URL.');
  return { httpProxy: address, httpsProxy: address, noProxy: env.no_proxy || env.NO_PROXY || '' };
}
