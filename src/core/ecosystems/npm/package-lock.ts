import type { SourceFile } from '../../model/audit-request.js';
import type { Unresolved } from '../../model/audit-result.js';
import { declaredLicense } from '../../licenses/declared-license.js';
import { listSome } from '../../model/excerpt.js';
import { shapeFailure } from '../../model/file-failures.js';
import type { Dependency, ManifestParser, Notice, ParseContext, ParsedManifest } from '../../model/manifest.js';
import { isJsonObject } from '../../model/read-json.js';
import { declarationsOf, readPackageJson, specifierText } from './declarations.js';
import {
  findInstall,
  readFlatTree,
  readNestedTree,
  type Install,
  type InstallTree,
  type ProjectFolder,
} from './install-tree.js';
import { readLockfileJson } from './legacy-tree.js';
import { driftedDependencies, lostDependencies } from './lock-drift.js';
import { readLockEntry } from './lock-entry.js';
import { edgesAmong, readLockGraph, type LockGraph } from './lock-graph.js';

export const packageLockParser: ManifestParser = {
  files: ['package-lock.json', 'npm-shrinkwrap.json'],
  extract,
};

function extract(source: SourceFile, context: ParseContext): ParsedManifest {
  const tree = readInstallTree(source);
  const sent = sentProjects(source, tree, context);
  const projects = [...tree.projects, ...sent];
  const { direct, missing } = resolveDeclared(projects, tree);
  const graph = readLockGraph(tree);
  const knowsRoot = projects.some(({ path }) => path === '');
  const isDirect = directness(tree, graph, direct, knowsRoot);

  const file = { path: source.path, linesOf: tree.linesOf };
  const dependencies: Dependency[] = [];
  const unresolved = [...missing];
  const mismatched: string[] = [];
  for (const install of tree.installs) {
    const locked = readLockEntry(install, tree);
    if (locked.kind === 'unresolved') unresolved.push(locked);
    if (locked.kind !== 'package') continue;
    const { name, version, origin, entry } = locked;
    if (locked.mismatched) mismatched.push(name);
    dependencies.push({
      ecosystem: 'npm',
      name,
      version,
      origin,
      direct: isDirect(install),
      // `devOptional` is not dev: such a package can reach production.
      dev: entry.dev === true || (tree.flagsDev ? false : null),
      license: entry.license == null ? null : declaredLicense(entry.license),
      integrity: typeof entry.integrity === 'string' ? entry.integrity : undefined,
      bundled: entry.inBundle === true || entry.bundled === true,
      file,
      place: install.place,
    });
  }

  const notices: Notice[] = [];
  const drifted = sent.flatMap((project) => driftedDependencies(project, tree));
  if (missing.length > 0)
    notices.push(
      outOfDate(
        source,
        'lacks dependencies that the project declares',
        missing.map(({ id }) => id),
      ),
    );
  if (drifted.length > 0) notices.push(outOfDate(source, 'locks versions that package.json does not allow', drifted));
  const lost = lostDependencies(tree, graph);
  if (lost.length > 0) notices.push(outOfDate(source, 'lacks dependencies that its packages require', lost));
  if (mismatched.length > 0) notices.push(resolvedMismatch(source, mismatched));
  const places = dependencies.map(({ place }) => place);
  const edges = tree.hasGraph ? edgesAmong(places, graph) : undefined;
  return { ecosystems: ['npm'], dependencies, edges, unresolved, notices };
}

interface Lockfile extends InstallTree {
  readonly flagsDev: boolean;
  readonly hasGraph: boolean;
}

/** The package.json files sent for the root and its workspaces, which may be newer than the lockfile's copies. */
function sentProjects(source: SourceFile, { projects }: InstallTree, { tree }: ParseContext): ProjectFolder[] {
  return [...new Set(['', ...projects.map(({ path }) => path)])].flatMap((path) => {
    const file = tree.beside(source, `${path}/package.json`);
    return file ? { path, manifest: readPackageJson(file) } : [];
  });
}

/**
 * Version 1 does not record what the project asks for. There, what nothing requires must be direct, a nested package
 * cannot be, and any other may be.
 */
function directness(
  tree: Lockfile,
  { requirements }: LockGraph,
  declared: ReadonlySet<Install>,
  knowsRoot: boolean,
): (install: Install) => boolean | null {
  if (tree.layout === 'flat' || !tree.hasGraph) return (install) => declared.has(install) || (knowsRoot ? false : null);

  const required = new Set(requirements.flat());
  const workspaces = tree.installs.filter((install) => readLockEntry(install, tree).kind === 'own');
  const ofWorkspaces = new Set(workspaces.flatMap(({ place }) => requirements[place] ?? []));
  return (install) => {
    if (declared.has(install) || ofWorkspaces.has(install.place)) return true;
    if (knowsRoot || install.holder.outer) return false;
    return required.has(install.place) ? null : true;
  };
}

/** Version 2 holds both layouts, and `packages` wins. */
function readInstallTree(source: SourceFile): Lockfile {
  const lock = readLockfileJson(source);
  const wrong = (cause: string): Error => shapeFailure(source, 'an npm lockfile', cause);
  if (!isJsonObject(lock)) throw wrong('it is not a JSON object');
  const { packages, dependencies = {}, lockfileVersion } = lock;

  if (packages !== undefined) {
    if (!isJsonObject(packages)) throw wrong('its "packages" is not an object');
    const tree = readFlatTree(packages, source.content);
    if (tree.installs.length > 0) return { ...tree, flagsDev: true, hasGraph: true };
    if (!isJsonObject(dependencies) || Object.keys(dependencies).length === 0) {
      const isEmptyProject = tree.hasEntry('') || (lockfileVersion !== undefined && tree.projects.length === 0);
      if (!isEmptyProject) throw wrong('its "packages" has no root entry and nothing in node_modules');
      return { ...tree, flagsDev: true, hasGraph: true };
    }
  }

  if (!isJsonObject(dependencies)) throw wrong('its "dependencies" is not an object');
  const tree = readNestedTree(dependencies, source.content);
  if (!tree.installs.some(({ entry }) => isJsonObject(entry))) {
    if (tree.installs.length > 0 || 'devDependencies' in lock) {
      throw wrong('it has no locked entries and looks like a package.json, so send it under that name');
    }
    // Version 1 alone has neither list for a project without dependencies.
    if (lockfileVersion !== 1) throw wrong('it lists no "packages" and no "dependencies"');
  }
  // Shrinkwraps from before npm 5 need not mark development packages, and the earliest lockfiles have no `requires`.
  const hasGraph = lock.requires === true || tree.installs.some(({ entry }) => isJsonObject(entry) && entry.requires);
  return { ...tree, flagsDev: lockfileVersion !== undefined, hasGraph };
}

function resolveDeclared(
  projects: readonly ProjectFolder[],
  tree: InstallTree,
): { direct: Set<Install>; missing: Unresolved[] } {
  const direct = new Set<Install>();
  const missing: Unresolved[] = [];
  for (const { path, manifest } of projects) {
    const scope = tree.scopeAt(path);
    for (const { name, specifier, section } of declarationsOf(manifest)) {
      const install = findInstall(scope, name);
      if (install) direct.add(install);
      // npm may rightly leave out optional and peer dependencies.
      else if (section === 'dependencies' || section === 'devDependencies') {
        missing.push({ id: name, requested: specifierText(specifier), reason: 'no-version' });
      }
    }
  }
  return { direct, missing };
}

function outOfDate({ path }: SourceFile, cause: string, names: readonly string[]): Notice {
  return {
    code: 'lockfile-out-of-date',
    message: `${path} ${cause}: ${listSome(names)}. Run npm install and audit the new lockfile.`,
    incomplete: true,
  };
}

function resolvedMismatch({ path }: SourceFile, names: readonly string[]): Notice {
  return {
    code: 'resolved-mismatch',
    message: `In ${path}, "resolved" points at another package or version than the one that was checked: ${listSome(names)}. Find out who changed these entries, and regenerate the lockfile.`,
    incomplete: true,
  };
}
