// Both lockfile layouts, read into one: https://docs.npmjs.com/cli/v10/configuring-npm/package-lock-json
import { LIMITS } from '../../model/limits.js';
import { findKeyLines, searchKeyLines } from '../../model/json-scan.js';
import { isJsonObject, type JsonObject } from '../../model/read-json.js';
import { isOutsideProject } from './specifier.js';

/** One folder in a node_modules. */
export interface Install {
  /** The folder's name, which is not the package's when it is an alias. */
  readonly folderName: string;
  readonly entry: unknown;
  /** Its index among the tree's installs. */
  readonly place: number;
  /** The node_modules that holds it. */
  readonly holder: Scope;
}

/** The root or a workspace: the project's own code, whose dependencies are the direct ones. */
export interface ProjectFolder {
  /** Empty for the root. */
  readonly path: string;
  readonly manifest: JsonObject;
}

/** A node_modules, and the next one that Node looks in. */
export interface Scope {
  readonly modules: Map<string, Install>;
  outer: Scope | undefined;
}

/** Finds a package as Node does: in the nearest node_modules, then in each one above. */
export function findInstall(scope: Scope, name: string): Install | undefined {
  for (let at: Scope | undefined = scope, depth = 0; at && depth < LIMITS.nesting; at = at.outer, depth += 1) {
    const install = at.modules.get(name);
    if (install) return install;
  }
  return undefined;
}

export interface InstallTree {
  readonly layout: 'flat' | 'nested';
  readonly installs: readonly Install[];
  /** Empty when the lockfile does not record what the project asks for. */
  readonly projects: readonly ProjectFolder[];
  hasEntry(path: string): boolean;
  /** Where the project's own code in that folder starts to look for packages. */
  scopeAt(path: string): Scope;
  scopeOf(install: Install): Scope;
  readonly linesOf: (places: readonly number[]) => (number | undefined)[];
}

const MODULES = 'node_modules/';
const NESTED_MODULES = '/node_modules/';

/** The `packages` of lockfile versions 2 and 3, keyed by path. */
export function readFlatTree(packages: JsonObject, text: string): InstallTree {
  const installs: Install[] = [];
  const paths: string[] = [];
  const projects: ProjectFolder[] = [];
  const top = newScope();
  const scopes = new Map([['', top]]);
  const scopeFor = (folder: string): Scope => {
    const scope = scopes.get(folder) ?? newScope();
    scopes.set(folder, scope);
    return scope;
  };

  for (const path of Object.keys(packages)) {
    const entry = packages[path];
    const cut = path.includes(NESTED_MODULES) ? path.lastIndexOf(NESTED_MODULES) : -1;
    const isInstalled = cut !== -1 || path.startsWith(MODULES);
    if (!isInstalled && isJsonObject(entry)) {
      if (entry.extraneous !== true && !isOutsideProject(path)) projects.push({ path, manifest: entry });
      continue;
    }
    // A broken entry elsewhere becomes an install too, so that it is reported.
    const folderName = isInstalled ? path.slice(cut + NESTED_MODULES.length) : path;
    const holder = cut === -1 ? top : scopeFor(path.slice(0, cut));
    const install = { folderName, entry, place: installs.length, holder };
    installs.push(install);
    paths.push(path);
    holder.modules.set(folderName, install);
  }

  // Linked once per node_modules, so that following an edge builds no path.
  const scopeAbove = (path: string): Scope => {
    for (let end = path.lastIndexOf('/'), depth = 0; end > 0 && depth < LIMITS.nesting; depth += 1) {
      const scope = scopes.get(path.slice(0, end));
      if (scope) return scope;
      end = path.lastIndexOf('/', end - 1);
    }
    return top;
  };
  for (const [folder, scope] of scopes) if (scope !== top) scope.outer = scopeAbove(folder);

  return {
    layout: 'flat',
    installs,
    projects,
    hasEntry: (path) => Object.hasOwn(packages, path),
    scopeAt: (path) => scopes.get(path) ?? scopeAbove(path),
    scopeOf: ({ place, holder }) => scopes.get(paths[place] ?? '') ?? holder,
    linesOf(places) {
      const pathAt = (place: number): string => paths[place] ?? '';
      const inOrder = [...new Set(places)].sort((a, b) => a - b);
      const lines = searchKeyLines(text, inOrder.map(pathAt));
      if (!lines) {
        const keyPaths = places.map((place) => ['packages', pathAt(place)]);
        return findKeyLines(text, keyPaths);
      }
      const lineByPlace = new Map(inOrder.map((place, index) => [place, lines[index]]));
      return places.map((place) => lineByPlace.get(place));
    },
  };
}

function newScope(outer?: Scope): Scope {
  return { modules: new Map(), outer };
}

interface NestedInstall extends Install {
  readonly parent: NestedInstall | undefined;
}

/** The `dependencies` of lockfile version 1 and older shrinkwraps, nested as on disk. */
export function readNestedTree(dependencies: JsonObject, text: string): InstallTree {
  const installs: NestedInstall[] = [];
  const top = newScope();
  const ownScopes = new Map<Install, Scope>();

  // The nesting limit bounds this recursion.
  const readLevel = (level: JsonObject, holder: Scope, parent?: NestedInstall): void => {
    for (const folderName of Object.keys(level)) {
      const entry = level[folderName];
      const install = { folderName, entry, place: installs.length, holder, parent };
      installs.push(install);
      holder.modules.set(folderName, install);
      if (!isJsonObject(entry) || entry.dependencies == null) continue;
      if (isJsonObject(entry.dependencies)) {
        const own = newScope(holder);
        ownScopes.set(install, own);
        readLevel(entry.dependencies, own, install);
      } else {
        installs.push({
          folderName: `${folderName} dependencies`,
          entry: null,
          place: installs.length,
          holder,
          parent,
        });
      }
    }
  };
  readLevel(dependencies, top);

  const keyPath = (place: number): string[] => {
    const keys: string[] = [];
    for (let at = installs[place]; at; at = at.parent) keys.push(at.folderName, 'dependencies');
    return keys.reverse();
  };
  return {
    layout: 'nested',
    installs,
    projects: [],
    hasEntry: () => false,
    scopeAt: () => top,
    scopeOf: (install) => ownScopes.get(install) ?? install.holder,
    linesOf: (places) => findKeyLines(text, places.map(keyPath)),
  };
}
