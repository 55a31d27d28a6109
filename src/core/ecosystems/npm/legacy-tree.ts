// A version 2 lockfile holds its tree twice: `packages`, then `dependencies` for npm 6. The second is never used, and
// checking its syntax costs a fraction of building it.
import type { SourceFile } from '../../model/audit-request.js';
import { LIMITS } from '../../model/limits.js';
import { findTooDeep } from '../../model/json-scan.js';
import { isJsonObject, readJson, type JsonObject } from '../../model/read-json.js';
import { textBeforeLegacyTree } from './legacy-tree-text.js';

const PACKAGES = '"packages": ';
const AN_INSTALL = /"(node_modules\/[^"]{1,300})": /;

/** As `readJson`, but a `dependencies` that merely repeats `packages` may be left out. */
export function readLockfileJson(source: SourceFile): unknown {
  const head = textBeforeLegacyTree(source.content);
  return (head === undefined ? undefined : readHead(head)) ?? readJson(source);
}

/** In two parts, since closing the head with a brace would copy it. Undefined when the whole text must be read. */
function readHead(head: string): JsonObject | undefined {
  const key = head.indexOf(PACKAGES);
  if (key === -1) return undefined;
  const start = key + PACKAGES.length;
  try {
    // That both parts close proves that the second is the value of the last key at the top level.
    const fields = readJson({ path: '', content: `${head.slice(0, start)}0}` });
    const text = head.slice(start);
    if (!isJsonObject(fields) || !/[\s,]/.test(head.charAt(key - 1))) return undefined;
    if (findTooDeep(text, LIMITS.nesting - 1) !== undefined) return undefined;
    const packages: unknown = JSON.parse(text);
    const install = AN_INSTALL.exec(text)?.[1];
    const suffices = isJsonObject(packages) && '' in packages && install !== undefined && install in packages;
    return suffices ? { ...fields, packages } : undefined;
  } catch {
    // Reading the whole text gives the error its proper place.
    return undefined;
  }
}
