import { lookup, Resolver } from 'node:dns/promises';

/** Every IPv4 and IPv6 address of a name. */
export type ResolveName = (name: string) => Promise<readonly string[]>;

/** Queries the given `ip:port` servers. With none, it uses the system's resolver, which also reads the hosts file. */
export function nameResolver(servers: readonly string[]): ResolveName {
  return async (name) => {
    // RFC 6761, 6.3: these names mean loopback, whatever a server says.
    if (/(^|\.)localhost\.?$/.test(name)) return ['127.0.0.1'];
    if (servers.length === 0) return (await lookup(name, { all: true })).map(({ address }) => address);

    const resolver = new Resolver({ timeout: 1500, tries: 2 });
    resolver.setServers(servers);
    const answers = await Promise.allSettled([resolver.resolve4(name), resolver.resolve6(name)]);
    const addresses = answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
    if (addresses.length === 0 && answers[0].status === 'rejected') throw answers[0].reason;
    return addresses;
  };
}

/** Only these codes mean that there is no record. Any other failure leaves that unknown. */
const ABSENT = new Set(['ENOTFOUND', 'ENODATA']);

type TextRecords = { readonly values: readonly string[] } | { readonly fault: string };

/** Queries the given `ip:port` servers, or else the system's. Each call makes a new resolver, so nothing is cached. */
export async function lookUpTextRecords(name: string, servers: readonly string[]): Promise<TextRecords> {
  const resolver = new Resolver({ timeout: 1500, tries: 2 });
  if (servers.length > 0) resolver.setServers(servers);
  try {
    // One record may come as several strings (RFC 1035, 3.3.14).
    return { values: (await resolver.resolveTxt(name)).map((strings) => strings.join('')) };
  } catch (error) {
    const { code = 'EUNKNOWN' } = error as NodeJS.ErrnoException;
    return ABSENT.has(code) ? { values: [] } : { fault: code };
  }
}
