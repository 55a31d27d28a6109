import { DEFINITIONS } from '../../core/ecosystems/index.js';
import { isAdvisoryId, packageKeyOf } from '../../core/advisories/osv-record.js';
import type { UnreadableByPackage } from '../../core/advisories/unchecked-advisories.js';
import type { Ecosystem } from '../../core/model/ecosystem.js';

/** The list is part of a cursor, which every process reads each second. */
const MAX_LISTED = 1000;
const PACKAGE_OBJECT = /"package"\s*:\s*(\{[^{}]{0,2000})/g;
const NAME = /"name"\s*:\s*"([^"]*)"/;
const ECOSYSTEM = /"ecosystem"\s*:\s*"([^"]+)"/;

export type UnreadableList = readonly (readonly [id: string, packageKey: string])[] | 'too-many';

/** The packages that a record names, found in its text, which need not be valid JSON. */
export function packagesNamedIn(text: string, ecosystem: Ecosystem): string[] {
  const osvName = DEFINITIONS[ecosystem].osvName.toLowerCase();
  const keys = [...text.matchAll(PACKAGE_OBJECT)].flatMap(([, fields = '']) => {
    if ((ECOSYSTEM.exec(fields)?.[1]?.toLowerCase() ?? osvName) !== osvName) return [];
    return packageKeyOf(DEFINITIONS[ecosystem], (NAME.exec(fields)?.[1] ?? '').replaceAll('\\/', '/')) ?? [];
  });
  return [...new Set(keys)];
}

/** Replaces what is listed of the records that were read again. */
export function updateUnreadable(
  list: UnreadableList,
  wasRead: ReadonlySet<string>,
  packagesById: ReadonlyMap<string, readonly string[]>,
): UnreadableList {
  if (list === 'too-many') return list;
  const added = [...packagesById].flatMap(([id, keys]) =>
    // The id is a file's name, which can hold anything.
    keys.map((key) => [isAdvisoryId(id) ? id : 'a record without an id', key] as const),
  );
  const next = [...list.filter(([id]) => !wasRead.has(id)), ...added];
  return next.length > MAX_LISTED ? 'too-many' : next;
}

export function unreadableByPackage(list: UnreadableList = []): UnreadableByPackage {
  if (list === 'too-many') return list;
  const ids = new Map<string, string[]>();
  for (const [id, key] of list) ids.set(key, [...(ids.get(key) ?? []), id]);
  return ids;
}
