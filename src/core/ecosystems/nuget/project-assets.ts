// obj/project.assets.json, which every restore writes.
import type { SourceFile } from '../../model/audit-request.js';
import { excerpt, listSome } from '../../model/excerpt.js';
import { shapeFailure } from '../../model/file-failures.js';
import type { ManifestParser, Notice } from '../../model/manifest.js';
import { isJsonObject, readJson, type JsonObject } from '../../model/read-json.js';
import { unknownVersionNotice } from '../../model/resolution-graph.js';
import {
  readRestoredTargets,
  shortFrameworkName,
  withoutRuntime,
  type RestoredEntry,
  type RestoredFile,
  type RestoredTarget,
} from './restored-targets.js';
import { parseNugetRange } from './version-range.js';

const KNOWN_VERSIONS = [2, 3, 4];

type Declared = Pick<RestoredTarget, 'alias' | 'references' | 'downloads'> & { readonly framework?: string };

const objectOr = (value: unknown): JsonObject => (isJsonObject(value) ? value : {});
const textOr = (value: unknown): string | undefined => (typeof value === 'string' && value !== '' ? value : undefined);

export interface AssetsFile extends RestoredFile {
  /** The project file and the folder of the assets file, as paths of the machine that restored. */
  readonly projectPath?: string;
  readonly outputPath?: string;
}

export const projectAssetsParser: ManifestParser = {
  // The patterns with a folder make a walk look into a project's build output.
  files: ['project.assets.json', 'obj/project.assets.json', 'obj/*/project.assets.json'],
  label: 'project.assets.json',
  extract: (source, { tree, targetFramework }) => readRestoredTargets(tree.parse(source, readAssets), targetFramework),
};

export function readAssets(source: SourceFile): AssetsFile {
  const assets = readJson(source);
  const wrong = (cause: string): Error => shapeFailure(source, 'a NuGet assets file', cause);
  if (!isJsonObject(assets)) throw wrong('it is not a JSON object');
  const { version } = assets;
  if (typeof version !== 'number') throw wrong('it has no "version" number');

  const declared = declaredByTarget(assets);
  const libraries = objectOr(assets.libraries);
  const pins = pinsByTarget(assets);
  const targets = Object.entries(objectOr(assets.targets)).map(([key, packages]): RestoredTarget => {
    if (!isJsonObject(packages)) throw wrong(`its target "${excerpt(key)}" does not list packages`);
    const name = withoutRuntime(key);
    const shortName = shortFrameworkName(name);
    const { framework = name, ...rest } = declared.get(shortName) ?? { references: undefined };
    const entries = Object.keys(packages).map((each) => {
      const entry = readEntry(key, each, packages[each], libraries[each]);
      return { ...entry, centralRange: pins.get(shortName)?.get(entry.id.toLowerCase()) };
    });
    return { name, framework, ...rest, entries };
  });
  if (targets.length === 0) throw wrong('it has no "targets", as after a restore that failed');

  const notices = restoreErrors(source, assets.logs);
  if (!KNOWN_VERSIONS.includes(version)) notices.push(unknownVersionNotice(source.path, version));
  const { projectPath, outputPath } = objectOr(objectOr(assets.project).restore);
  return { source, targets, notices, projectPath: textOr(projectPath), outputPath: textOr(outputPath) };
}

function pinsByTarget(assets: JsonObject): Map<string, Map<string, string | undefined>> {
  return new Map(
    Object.entries(objectOr(assets.centralTransitiveDependencyGroups)).map(([key, pins]) => [
      shortFrameworkName(key),
      new Map(Object.entries(objectOr(pins)).map(([id, pin]) => [id.toLowerCase(), textOr(objectOr(pin).version)])),
    ]),
  );
}

/** One download may name several versions, as in `[1.0.0, 1.0.0];[2.0.0, 2.0.0]`. */
function readDownloads(downloads: unknown, framework: string): RestoredEntry[] {
  const keyPath = ['project', 'frameworks', framework, 'downloadDependencies'];
  return (Array.isArray(downloads) ? downloads : []).map(objectOr).flatMap(({ name, version: ranges }) =>
    (textOr(ranges) ?? '').split(';').map((range) => {
      const version = parseNugetRange(range)?.preferredVersion ?? range;
      return { id: textOr(name) ?? '', version, isProject: false, dependencies: undefined, hash: undefined, keyPath };
    }),
  );
}

/** The sections spell one framework in different ways, and version 4 keys them all by alias. */
function declaredByTarget(assets: JsonObject): Map<string, Declared> {
  const groups = new Map<string, unknown>();
  for (const [key, group] of Object.entries(objectOr(assets.projectFileDependencyGroups))) {
    groups.set(shortFrameworkName(key), group);
  }
  const frameworks = new Map<string, JsonObject>();
  for (const [key, value] of Object.entries(objectOr(objectOr(assets.project).frameworks))) {
    frameworks.set(shortFrameworkName(key), { ...objectOr(value), key });
  }

  const declared = new Map<string, Declared>();
  for (const name of new Set([...groups.keys(), ...frameworks.keys()])) {
    const { framework, targetAlias, dependencies, downloadDependencies, key } = frameworks.get(name) ?? {};
    const group = groups.get(name);
    const byId = new Map(
      Object.entries(objectOr(dependencies)).map(([id, each]) => [id.toLowerCase(), objectOr(each)]),
    );
    // A group's line is `<id> >= <version>`, and names referenced projects too.
    const ids = Array.isArray(group) ? group.map((line) => textOr(line)?.split(/\s[<>=(]/, 1)[0] ?? '') : undefined;
    const references = ids?.map((id) => {
      const reference = byId.get(id.toLowerCase()) ?? {};
      const dev = frameworks.has(name) ? isTool(reference) : null;
      return { id, dev, range: textOr(reference.version), implicit: reference.autoReferenced === true };
    });
    const downloads = readDownloads(downloadDependencies, textOr(key) ?? name);
    declared.set(name, { framework: textOr(framework), alias: textOr(targetAlias), references, downloads });
  }
  return declared;
}

/**
 * `suppressParent` is PrivateAssets, and `include` is IncludeAssets less ExcludeAssets. As in a project file, a private
 * package with both kinds of assembly is still copied to the output, and ships.
 */
function isTool({ suppressParent, include }: JsonObject): boolean {
  const assets = (textOr(include) ?? 'all').split(',').map((each) => each.trim().toLowerCase());
  const ships = assets.includes('all') || (assets.includes('compile') && assets.includes('runtime'));
  return textOr(suppressParent)?.toLowerCase() === 'all' && !ships;
}

function readEntry(target: string, key: string, value: unknown, library: unknown): RestoredEntry {
  const [id = '', version] = key.split('/', 2);
  const { type, dependencies } = isJsonObject(value) ? value : { type: undefined, dependencies: false };
  const isProject = type === 'project' || type === 'externalProject';
  return { id, version, isProject, dependencies, hash: objectOr(library).sha512, keyPath: ['targets', target, key] };
}

/** A failed restore still writes the file, without what it could not find. */
function restoreErrors({ path }: SourceFile, logs: unknown): Notice[] {
  const codes = (Array.isArray(logs) ? logs : [])
    .map(objectOr)
    // A warning that the project treats as an error, such as NuGet's own audit, leaves the graph whole.
    .filter(({ level, warningLevel, code }) => level === 'Error' && !warningLevel && !/^NU190/.test(textOr(code) ?? ''))
    .map(({ code }) => textOr(code) ?? 'an error');
  if (codes.length === 0) return [];
  const message = `${path} comes from a restore that failed (${listSome(codes)}), so packages may be missing. Fix the restore, and scan again.`;
  return [{ code: 'restore-failed', message, incomplete: true }];
}
