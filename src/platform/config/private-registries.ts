import { ECOSYSTEMS } from '../../core/ecosystems/lookup.js';
import { messageOf } from '../../core/model/errors.js';
import { REGISTRY_CLIENTS } from '../../upstream/registries/registry-clients.js';
import type { PrivateRegistry } from '../../upstream/registries/registry-routes.js';
import type { Reader } from './environment.js';
import { httpUrl, oneOf } from './readers.js';

const FIELDS = ['ecosystem', 'url', 'packages', 'organizations', 'token', 'username', 'password'];

export const privateRegistries: Reader<PrivateRegistry[]> = (value) => {
  let entries: unknown;
  try {
    entries = JSON.parse(value);
  } catch {
    // The parser's message would quote the text, tokens included.
  }
  if (!Array.isArray(entries)) throw new Error('must be a JSON array');
  return entries.map((entry: unknown, index) => {
    try {
      return readEntry(entry);
    } catch (error) {
      throw new Error(`entry ${index + 1}: ${messageOf(error)}`, { cause: error });
    }
  });
};

function readEntry(entry: unknown): PrivateRegistry {
  if (typeof entry !== 'object' || entry === null) throw new Error('must be an object');
  const fields = entry as Record<string, unknown>;
  if (Object.keys(fields).some((name) => !FIELDS.includes(name))) {
    throw new Error(`the only fields are ${FIELDS.join(', ')}`);
  }
  const field = <T>(name: string, reader: Reader<T>): T => {
    const value = fields[name];
    try {
      if (typeof value !== 'string' || value === '') throw new Error('must be text');
      return reader(value);
    } catch (error) {
      throw new Error(`${name} ${messageOf(error)}`, { cause: error });
    }
  };
  const optional = (name: string): string | undefined => (name in fields ? field(name, String) : undefined);

  const { packages, organizations } = fields;
  if (!isTextList(packages)) throw new Error('packages must be a list of names or patterns');
  if (organizations !== undefined && !isTextList(organizations)) {
    throw new Error('organizations must be a list of ids or names');
  }
  const [token, username, password] = ['token', 'username', 'password'].map(optional);
  if ((username === undefined) !== (password === undefined) || (token && username)) {
    throw new Error('give a token, or a username and a password');
  }
  const ecosystem = field('ecosystem', oneOf(ECOSYSTEMS.filter((each) => REGISTRY_CLIENTS[each])));
  return { ecosystem, url: field('url', httpUrl), packages, organizations, token, username, password };
}

function isTextList(value: unknown): value is string[] {
  return Array.isArray(value) && value.length > 0 && value.every((each) => typeof each === 'string');
}
