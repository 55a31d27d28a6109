// Reads either layout of package-lock.json into one tree of installed folders, and follows what they require.
// https://docs.npmjs.com/cli/v10/configuring-npm/package-lock-json
import { LIMITS } from '../../model/limits.js';
import { isJsonObject, type JsonDocument, type JsonObject } from '../../model/read-json.js';
import { specifierText } from './declarations.js';
import { invalidEntry, notFromRegistry, readPackageEntry, type Locked } from './lock-entry.js';
import { isOutsideProject } from './specifier.js';

/** One folder in a node_modules. */
export interface Install {
  /** The folder's name, which is not the package's when it is an alias. */
  readonly folderName: string;
  readonly entry: unknown;
  readonly locked: Locked;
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
  /** Where the project's own code in that folder starts to look for packages. */
  scopeAt(path: string): Scope;
  scopeOf(install: Install): Scope;
  readonly linesOf: (places: readonly number[]) => (number | undefined)[];
}

const MODULES = 'node_modules/';
const NESTED_MODULES = '/node_modules/';

/** The `packages` of lockfile versions 2 and 3, keyed by path. */
export function readFlatTree(packages: JsonObject, keyLines: JsonDocument['keyLines']): InstallTree {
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
    const locked = readEntry(folderName, entry, packages);
    const install = { folderName, entry, locked, place: installs.length, holder };
    installs.push(install);
    paths.push(path);
    holder.modules.set(folderName, install);
  }

  // Each node_modules is linked to the next one up, so that following an edge builds no path.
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
    scopeAt: (path) => scopes.get(path) ?? scopeAbove(path),
    scopeOf: ({ place, holder }) => scopes.get(paths[place] ?? '') ?? holder,
    linesOf: (places) => keyLines(places.map((place) => ['packages', paths[place] ?? ''])),
  };
}

function readEntry(folderName: string, entry: unknown, packages: JsonObject = {}): Locked {
  if (!isJsonObject(entry)) return invalidEntry(folderName, specifierText(entry));
  if (entry.link !== true) return readPackageEntry(folderName, entry);
  const target = typeof entry.resolved === 'string' ? entry.resolved : '';
  if (isOutsideProject(target)) return notFromRegistry(folderName, `file:${target}`);
  // A link's target has an entry of its own. Without one, its dependencies are unknown.
  return Object.hasOwn(packages, target) ? { kind: 'own' } : invalidEntry(folderName, `file:${target}`);
}

function newScope(outer?: Scope): Scope {
  return { modules: new Map(), outer };
}

interface NestedInstall extends Install {
  readonly parent: NestedInstall | undefined;
}

/** The `dependencies` of lockfile version 1 and older shrinkwraps, nested as on disk. */
export function readNestedTree(dependencies: JsonObject, keyLines: JsonDocument['keyLines']): InstallTree {
  const installs: NestedInstall[] = [];
  const top = newScope();
  const ownScopes = new Map<Install, Scope>();

  // The nesting limit bounds this recursion.
  const readLevel = (level: JsonObject, holder: Scope, parent?: NestedInstall): void => {
    for (const folderName of Object.keys(level)) {
      const entry = level[folderName];
      const install = {
        folderName,
        entry,
        locked: readEntry(folderName, entry),
        place: installs.length,
        holder,
        parent,
      };
      installs.push(install);
      holder.modules.set(folderName, install);
      if (!isJsonObject(entry) || entry.dependencies == null) continue;
      if (isJsonObject(entry.dependencies)) {
        const own = newScope(holder);
        ownScopes.set(install, own);
        readLevel(entry.dependencies, own, install);
      } else {
        const name = `${folderName} dependencies`;
        installs.push({
          ...install,
          folderName: name,
          entry: null,
          locked: invalidEntry(name),
          place: installs.length,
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
    scopeAt: () => top,
    scopeOf: (install) => ownScopes.get(install) ?? install.holder,
    linesOf: (places) => keyLines(places.map(keyPath)),
  };
}

/** A name that an install's `dependencies` hold and that it cannot find. */
export interface UnmetRequirement {
  readonly install: Install;
  readonly name: string;
}

export interface LockGraph {
  /** For each install, the places of those that it requires. */
  readonly requirements: readonly (readonly number[])[];
  readonly unmet: readonly UnmetRequirement[];
}

const NONE: readonly number[] = [];

export function readLockGraph(tree: InstallTree): LockGraph {
  const unmet: UnmetRequirement[] = [];
  const follow = (install: Install, names: unknown, places: number[], mustExist: boolean): void => {
    if (!isJsonObject(names)) return;
    const scope = tree.scopeOf(install);
    for (const name in names) {
      const target = findInstall(scope, name);
      if (!target && mustExist) unmet.push({ install, name });
      if (target && target !== install) places.push(target.place);
    }
  };

  const requirements = tree.installs.map((install) => {
    const { entry } = install;
    if (!isJsonObject(entry)) return NONE;
    const places: number[] = [];
    if (tree.layout === 'nested') {
      // `requires` does not tell optional names from the rest.
      follow(install, entry.requires, places, false);
      return places;
    }
    follow(install, entry.dependencies, places, true);
    const plain = places.length;
    follow(install, entry.optionalDependencies, places, false);
    follow(install, entry.peerDependencies, places, false);
    return plain > 0 && places.length > plain ? [...new Set(places)] : places;
  });
  return { requirements, unmet };
}

/** The graph among the installs at `places`, by their index in that list. The rest, such as links, drop out. */
export function edgesAmong(places: readonly number[], { requirements }: LockGraph): readonly (readonly number[])[] {
  if (places.length === requirements.length) return requirements;
  const indexOf = new Int32Array(requirements.length).fill(-1);
  places.forEach((place, index) => (indexOf[place] = index));
  return places.map((place) =>
    (requirements[place] ?? NONE).map((target) => indexOf[target] ?? -1).filter((index) => index !== -1),
  );
}
