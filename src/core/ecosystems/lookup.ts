// These helpers serve code that has an ecosystem's name rather than its definition.
import type { Ecosystem, PackageRef, Typosquat } from '../model/ecosystem.js';
import { DEFINITIONS } from './index.js';

export const ECOSYSTEMS: readonly Ecosystem[] = Object.values(DEFINITIONS).map(({ name }) => name);
export const ECOSYSTEM_PARSERS = Object.values(DEFINITIONS).flatMap(({ parsers }) => parsers);

/** Returns the form in which two names are compared. */
export function nameKey(ecosystem: Ecosystem, name: string): string {
  return DEFINITIONS[ecosystem].nameKey(name);
}

export function findTyposquat(ecosystem: Ecosystem, name: string): Typosquat | undefined {
  return DEFINITIONS[ecosystem].findTyposquat?.(name);
}

/**
 * Follows https://github.com/package-url/purl-spec, but keeps the letter case of a name: `JSONStream` and `jsonstream`
 * are two npm packages, which libraries that lower it would confuse.
 */
export function purlOf({ ecosystem, name, version }: PackageRef): string {
  return `pkg:${DEFINITIONS[ecosystem].purlType}/${encode(name).replaceAll('%2F', '/')}@${encode(version)}`;
}

function encode(text: string): string {
  if (/^[\w.~-]*$/.test(text)) return text;
  return encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}
