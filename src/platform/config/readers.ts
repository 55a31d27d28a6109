import { isIP } from 'node:net';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseCidr, type Cidr } from '../../core/network/cidr.js';
import type { Reader } from './environment.js';

export const text: Reader<string> = (value) => value;

export const flag: Reader<boolean> = (value) => {
  if (/^(true|1|yes|on)$/i.test(value)) return true;
  if (/^(false|0|no|off)$/i.test(value)) return false;
  throw new Error('must be true or false');
};

export function integer(min: number, max = 2 ** 31 - 1): Reader<number> {
  return (value) => {
    const number = /^\d+$/.test(value) ? Number(value) : NaN;
    if (!(number >= min && number <= max)) throw new Error(`must be a whole number from ${min} to ${max}`);
    return number;
  };
}

export function oneOf<const T extends string>(choices: readonly T[]): Reader<T> {
  return (value) => {
    const choice = choices.find((each) => each === value.toLowerCase());
    if (choice === undefined) throw new Error(`must be one of ${choices.join(', ')}`);
    return choice;
  };
}

export function atLeast(characters: number): Reader<string> {
  return (value) => {
    if (value.length < characters) throw new Error(`must have at least ${characters} characters`);
    return value;
  };
}

export function url(...schemes: string[]): Reader<string> {
  return (value) => {
    if (!URL.canParse(value) || !schemes.includes(new URL(value).protocol.slice(0, -1))) {
      throw new Error(`must be a URL that starts with ${schemes.map((scheme) => `${scheme}://`).join(' or ')}`);
    }
    return value;
  };
}

export const httpUrl = url('http', 'https');

/** Returns an HTTP(S) URL unchanged, and anything else as an absolute path. */
export const urlOrPath: Reader<string> = (value) => {
  if (value.startsWith('file://')) return fileURLToPath(value);
  return /^[a-z][a-z\d+.-]+:\/\//i.test(value) ? httpUrl(value) : resolve(value);
};

export const host: Reader<string> = (value) => {
  if (!isIP(value) && !/^[\w.-]+$/.test(value)) throw new Error('must be an IP address or a host name');
  return value;
};

export const email: Reader<string> = (value) => {
  if (!/^[^\s@]+@[^\s@]+$/.test(value)) throw new Error('must be an email address');
  return value.toLowerCase();
};

export const list: Reader<string[]> = (value) => value.split(/[\s,]+/).filter(Boolean);

export const cidrs: Reader<Cidr[]> = (value) =>
  list(value).map((each) => {
    const cidr = parseCidr(each);
    if (!cidr) throw new Error('must be a comma-separated list of address ranges, such as 10.0.0.0/8');
    return cidr;
  });

export const dnsServers: Reader<string[]> = (value) =>
  list(value).map((each) => {
    const [, v6, v4, port = '53'] = /^(?:\[(.+)\]|([\d.]+))(?::(\d+))?$/.exec(each) ?? [];
    if (isIP(v6 ?? v4 ?? each) && Number(port) >= 1 && Number(port) <= 65_535) return each;
    throw new Error('must be a comma-separated list of IP addresses with optional ports, such as 10.0.0.2:53');
  });

/** Express's `trust proxy`: a flag, a number of hops, or addresses, ranges and its named subnets. */
export const trustProxy: Reader<boolean | number | string[]> = (value) => {
  if (/^\d+$/.test(value)) return Number(value);
  if (/^(true|false|yes|no|on|off)$/i.test(value)) return flag(value);
  const entries = list(value);
  // Express throws on a range of /0.
  const isRange = (entry: string): boolean => (parseCidr(entry)?.[1] ?? 0) > 0;
  if (entries.every((each) => /^(loopback|linklocal|uniquelocal)$/.test(each) || isRange(each))) return entries;
  throw new Error('must be true, false, a number of hops, or a list of addresses and ranges narrower than /0');
};
