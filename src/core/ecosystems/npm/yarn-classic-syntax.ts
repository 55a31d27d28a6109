// Yarn 1's own syntax, which only resembles YAML. Its parser gives no lines and merges conflicts silently.
import type { SourceFile } from '../../model/audit-request.js';
import { checkPackageCount, syntaxFailure } from '../../model/file-failures.js';

export interface ClassicEntry {
  /** Each `name@range` that resolves to this entry. */
  readonly patterns: readonly string[];
  readonly line: number;
  readonly fields: Map<string, string>;
  readonly requires: { readonly name: string; readonly range: string; readonly optional: boolean }[];
  /** One of its lines could not be read. */
  broken: boolean;
}

const PAIR = /^("[^"]*"|[^\s":]+)(?::?\s+("[^"]*"|[^\s"][^"]*)|:)$/;

const unquote = (text: string): string => text.replace(/^"|"$/g, '');

export function readClassicEntries(source: SourceFile): ClassicEntry[] {
  const entries: ClassicEntry[] = [];
  let table = { name: '', indent: 0 };
  let line = 0;
  for (const raw of source.content.split(/\r\n?|\n/)) {
    line += 1;
    const text = raw.trim();
    if (text === '' || text.startsWith('#')) continue;
    const indent = raw.length - raw.trimStart().length;
    const entry = entries.at(-1);
    if (indent === 0 && text.endsWith(':')) {
      const patterns = text.slice(0, -1).split(',');
      const fields = new Map<string, string>();
      entries.push({
        patterns: patterns.map((each) => unquote(each.trim())),
        line,
        fields,
        requires: [],
        broken: false,
      });
      checkPackageCount(entries.length, source.path);
      table = { name: '', indent: 0 };
      continue;
    }
    if (indent === 0 || !entry) throw syntaxFailure(source, 'Yarn lockfile syntax', 'an entry was expected', line);

    const [, key, value] = PAIR.exec(text) ?? [];
    if (key === undefined) entry.broken = true;
    else if (table.name !== '' && indent > table.indent) {
      const optional = table.name === 'optionalDependencies';
      if (!optional && table.name !== 'dependencies') continue;
      entry.requires.push({ name: unquote(key), range: unquote(value ?? ''), optional });
    } else {
      table = { name: value === undefined ? unquote(key) : '', indent };
      // A second version is that of an entry whose first line was lost.
      if (entry.fields.has(unquote(key))) entry.broken = true;
      else entry.fields.set(unquote(key), unquote(value ?? ''));
    }
  }
  return entries;
}
