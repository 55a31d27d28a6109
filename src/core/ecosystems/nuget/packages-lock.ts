// https://learn.microsoft.com/nuget/consume-packages/package-references-in-project-files#locking-dependencies
import type { SourceFile } from '../../model/audit-request.js';
import { excerpt } from '../../model/excerpt.js';
import { shapeFailure } from '../../model/file-failures.js';
import { isJsonObject, readJson, type JsonObject } from '../../model/read-json.js';
import { unknownVersionNotice } from '../../model/resolution-graph.js';
import { withoutRuntime, type RestoredFile, type RestoredReference, type RestoredTarget } from './restored-targets.js';

const KNOWN_VERSIONS = [1, 2, 3];

export const LOCK_FILES = ['packages.lock.json', 'packages.*.lock.json'];

export function readPackagesLock(source: SourceFile): RestoredFile {
  const lock = readJson(source);
  const wrong = (cause: string): Error => shapeFailure(source, 'a NuGet lock file', cause);
  if (!isJsonObject(lock)) throw wrong('it is not a JSON object');
  const { version, ...rest } = lock;
  if (typeof version !== 'number') throw wrong('it has no "version" number');

  // Version 3 has its targets at the top, under the project's own names for them.
  const isAliased = version >= 3 && !('dependencies' in rest);
  const table = isAliased ? rest : rest.dependencies;
  if (!isJsonObject(table) || Object.keys(table).length === 0) throw wrong('it lists no target framework');
  const targets = Object.entries(table).map(([key, value]): RestoredTarget => {
    const name = withoutRuntime(key);
    const { framework, dependencies } =
      isAliased && isJsonObject(value) ? value : { framework: name, dependencies: value };
    if (!isJsonObject(dependencies)) throw wrong(`its target "${excerpt(key)}" does not list packages`);
    return {
      name,
      framework: typeof framework === 'string' ? framework : name,
      alias: isAliased ? name : undefined,
      ...readEntries(dependencies, isAliased ? [key, 'dependencies'] : ['dependencies', key]),
    };
  });

  return {
    source,
    targets,
    notices: KNOWN_VERSIONS.includes(version) ? [] : [unknownVersionNotice(source.path, version)],
  };
}

function readEntries(packages: JsonObject, keyPath: string[]): Pick<RestoredTarget, 'entries' | 'references'> {
  const references: RestoredReference[] = [];
  let knowsTypes = true;
  const entries = Object.entries(packages).map(([id, value]) => {
    const entry = isJsonObject(value) ? value : { resolved: null };
    const type = typeof entry.type === 'string' ? entry.type.toLowerCase() : '';
    const range = typeof entry.requested === 'string' ? entry.requested : undefined;
    if (type === 'direct' || type === 'project') references.push({ id, dev: null, range });
    else if (!type.endsWith('transitive')) knowsTypes = false;
    const { resolved: version, dependencies, contentHash: hash } = entry;
    const centralRange = type === 'centraltransitive' ? range : undefined;
    return { id, version, isProject: type === 'project', dependencies, hash, centralRange, keyPath: [...keyPath, id] };
  });
  return { entries, references: knowsTypes ? references : undefined };
}
