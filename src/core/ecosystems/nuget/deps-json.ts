// https://github.com/dotnet/sdk/blob/main/documentation/specs/runtime-configuration-file.md
import type { SourceFile } from '../../model/audit-request.js';
import { excerpt } from '../../model/excerpt.js';
import { checkPackageCount, shapeFailure } from '../../model/file-failures.js';
import { pathMatcher } from '../../model/file-patterns.js';
import type { ManifestParser, ParsedManifest } from '../../model/manifest.js';
import { baseName } from '../../model/paths.js';
import { isJsonObject, readJsonc, type JsonObject } from '../../model/read-json.js';
import { fileWithLines, flattenGraph, type GraphNode, type Resolution } from '../../model/resolution-graph.js';
import { isPackageId } from './package-id.js';
import { normalizeNugetVersion } from './version.js';

const OWN_TYPE = /^(?:project|msbuildproject|referenceassembly)$/i;
const IN_BUILD_FOLDER = /(?:^|\/)(?:bin|obj)\//i;

export const depsJsonParser: ManifestParser = {
  files: ['*.deps.json'],
  // Tools that have nothing to do with .NET use the same ending.
  containing: '"runtimeTarget"|"libraries"',
  ignoresFramework: true,
  extract,
};

const isDepsJson = pathMatcher(depsJsonParser.files);

/** The runtime of a self-contained application is listed as `runtimepack.<id>`, and advisories name `<id>`. */
export function withoutRuntimePackPrefix(name: string): string {
  return name.replace(/^runtimepack\./i, '');
}

/** Picks the files that a build of one of these projects left behind. They may be stale, and the project is not. */
export function builtDepsFiles(paths: readonly string[], projects: readonly string[]): string[] {
  const built = new Set(projects.map((path) => baseName(path.toLowerCase()).replace(/\.\w+$/, '.deps.json')));
  return paths.filter(
    (path) => isDepsJson(path) && IN_BUILD_FOLDER.test(path) && built.has(baseName(path.toLowerCase())),
  );
}

function extract(source: SourceFile): ParsedManifest {
  const { value: document, lineOf } = readJsonc(source);
  const wrong = (cause: string): Error => shapeFailure(source, "a .NET application's deps.json", cause);
  if (!isJsonObject(document)) throw wrong('it is not a JSON object');
  const { targets = {}, libraries } = document;
  if (!isJsonObject(libraries)) throw wrong('it has no "libraries" object');
  if (!isJsonObject(targets)) throw wrong('its "targets" is not an object');

  const byKey = new Map<string, GraphNode>();
  const nodeOf = (key: string, entry: unknown): GraphNode => {
    const { type, sha512 }: JsonObject = isJsonObject(entry) ? entry : {};
    const integrity = typeof sha512 === 'string' && sha512.startsWith('sha512-') ? sha512 : undefined;
    const node = byKey.get(key.toLowerCase()) ?? {
      locked: resolutionOf(key, typeof type === 'string' ? type : ''),
      place: lineOf(entry) ?? 0,
      requires: [],
      integrity,
    };
    byKey.set(key.toLowerCase(), node);
    return node;
  };
  for (const [key, entry] of Object.entries(libraries)) nodeOf(key, entry);
  for (const [name, target] of Object.entries(targets)) {
    if (!isJsonObject(target)) throw wrong(`its target "${excerpt(name)}" does not list packages`);
    const listed = Object.entries(target).map(([key, entry]) => ({ key, entry, node: nodeOf(key, entry) }));
    const byId = new Map(listed.map(({ key, node }) => [key.toLowerCase().split('/', 1)[0], node]));
    for (const { entry, node } of listed) {
      const required = isJsonObject(entry) && isJsonObject(entry.dependencies) ? entry.dependencies : {};
      // The build leaves out packages that ship nothing, so a requirement that is not listed is no fault.
      for (const id of Object.keys(required)) {
        const found = byId.get(id.toLowerCase());
        if (found) node.requires.push(found);
      }
    }
  }
  checkPackageCount(byKey.size, source.path);

  const nodes = [...byKey.values()];
  const own = nodes.filter(({ locked, requires }) => locked.kind === 'own' && requires.length > 0);
  const graph = { nodes, roots: own.map((node) => ({ node, dev: false })), rootsPartial: own.length === 0 };
  return { ...flattenGraph('nuget', fileWithLines(source.path), graph), notices: [] };
}

function resolutionOf(key: string, type: string): Resolution {
  if (OWN_TYPE.test(type)) return { kind: 'own' };
  const [id = '', requested = ''] = key.split('/', 2);
  // A library that was referenced by its path has an assembly's name and version, which are not a package's.
  if (type.toLowerCase() === 'reference') return { kind: 'unresolved', id, requested, reason: 'not-from-registry' };
  const name = withoutRuntimePackPrefix(id);
  const version = normalizeNugetVersion(requested);
  if (version !== undefined && isPackageId(name)) return { kind: 'package', name, version, origin: 'registry' };
  return { kind: 'unresolved', id, requested, reason: requested === '' ? 'no-version' : 'invalid' };
}
