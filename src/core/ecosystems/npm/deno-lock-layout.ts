// Finds the tables of a deno.lock, which moved between its versions: https://github.com/denoland/deno_lockfile
import type { SourceFile } from '../../model/audit-request.js';
import { shapeFailure } from '../../model/file-failures.js';
import { normalizePath } from '../../model/paths.js';
import { isJsonObject, readJson, type JsonObject } from '../../model/read-json.js';
import { specifierText } from './declarations.js';
import { npmRequestOf } from './deno-json.js';

export interface DenoLock {
  readonly version: string;
  /** Keyed by `name@version`, which `_` and the package's peers may follow. */
  readonly npm: JsonObject;
  /** The keys that lead to `npm`. */
  readonly npmPath: readonly string[];
  readonly jsr: JsonObject;
  /** Maps each `npm:name@range` that something imports to a key of `npm`. */
  readonly specifiers: ReadonlyMap<string, string>;
  readonly remote: JsonObject;
  /** What each folder of the workspace declared when it was locked. The root is the empty path. */
  readonly members: ReadonlyMap<string, JsonObject>;
}

export function readDenoLock(source: SourceFile): DenoLock {
  const document = readJson(source);
  const wrong = (cause: string): Error => shapeFailure(source, 'a Deno lockfile', cause);
  if (!isJsonObject(document)) throw wrong('it is not a JSON object');
  const tableAt = (...path: readonly string[]): JsonObject =>
    path.reduce((parent, key) => {
      const table = parent[key] ?? {};
      if (!isJsonObject(table)) throw wrong(`its "${key}" is not an object`);
      return table;
    }, document);
  const version = specifierText(document.version);
  if (version === '') throw wrong('it has no "version"');

  const holder = version === '2' ? ['npm'] : version === '3' ? ['packages'] : [];
  const npmPath = [...holder, version === '2' ? 'packages' : 'npm'];
  const specifiers = new Map<string, string>();
  for (const [key, value] of Object.entries(tableAt(...holder, 'specifiers'))) {
    const specifier = version === '2' ? `npm:${key}` : key;
    const name = npmRequestOf(specifier)?.name;
    const locked = specifierText(value).replace(/^npm:/, '');
    if (name !== undefined) specifiers.set(specifier, holder.length > 0 ? locked : `${name}@${locked}`);
  }
  const members = new Map([['', tableAt('workspace')]]);
  for (const folder of Object.keys(tableAt('workspace', 'members'))) {
    members.set(normalizePath(folder), tableAt('workspace', 'members', folder));
  }
  const [npm, jsr, remote] = [tableAt(...npmPath), tableAt(...holder, 'jsr'), tableAt('remote')];
  return { version, npm, npmPath, jsr, specifiers, remote, members };
}
