import type { PackageRef } from '../model/ecosystem.js';

const UNRESERVED = /^[\w.~-]*$/;

function encode(text: string): string {
  if (UNRESERVED.test(text)) return text;
  return encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

/**
 * https://github.com/package-url/purl-spec. Both types keep the letter case of a name: `JSONStream` and `jsonstream`
 * are two npm packages, which libraries that lower it would confuse.
 */
export function purlOf({ ecosystem, name, version }: PackageRef): string {
  const slash = name.startsWith('@') ? name.indexOf('/') : -1;
  const path = slash === -1 ? encode(name) : `%40${encode(name.slice(1, slash))}/${encode(name.slice(slash + 1))}`;
  return `pkg:${ecosystem}/${path}@${encode(version)}`;
}
