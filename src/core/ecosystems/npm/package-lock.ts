import type { SourceFile } from '../../model/audit-request.js';
import type { Unresolved } from '../../model/audit-result.js';
import { declaredLicense } from '../../licenses/declared-license.js';
import { listSome } from '../../model/excerpt.js';
import { shapeFailure } from '../../model/file-failures.js';
import type { Dependency, ManifestParser, Notice, ParseContext, ParsedManifest } from '../../model/manifest.js';
import { isJsonObject, readJson } from '../../model/read-json.js';
import { declarationsOf, memberReader, specifierText } from './declarations.js';
import {
  edgesAmong,
  findInstall,
  readFlatTree,
  readLockGraph,
  readNestedTree,
  type Install,
  type InstallTree,
  type LockGraph,
  type ProjectFolder,
} from './install-tree.js';
import { allows } from './lock-builder.js';

export const packageLockParser: ManifestParser = {
  files: ['package-lock.json', 'npm-shrinkwrap.json'],
  extract,
};

function extract(source: SourceFile, context: ParseContext): ParsedManifest {
  const tree = readInstallTree(source, context.tree.parse(source, readJson));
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
    const { locked } = install;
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
  const missingNames = missing.map(({ id }) => id);
  if (missing.length > 0) notices.push(outOfDate(source, 'lacks dependencies that the project declares', missingNames));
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
  const readMember = memberReader(source, tree);
  return ['', ...projects.map(({ path }) => path)].flatMap((path) => {
    const manifest = readMember(path);
    return manifest ? { path, manifest } : [];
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
  const workspaces = tree.installs.filter(({ locked }) => locked.kind === 'own');
  const ofWorkspaces = new Set(workspaces.flatMap(({ place }) => requirements[place] ?? []));
  return (install) => {
    if (declared.has(install) || ofWorkspaces.has(install.place)) return true;
    if (knowsRoot || install.holder.outer) return false;
    return required.has(install.place) ? null : true;
  };
}

/** Version 2 holds both layouts, and npm uses `packages`. */
function readInstallTree(source: SourceFile, lock: unknown): Lockfile {
  const wrong = (cause: string): Error => shapeFailure(source, 'an npm lockfile', cause);
  if (!isJsonObject(lock)) throw wrong('it is not a JSON object');
  const { packages, dependencies = {}, lockfileVersion } = lock;

  if (packages !== undefined) {
    if (!isJsonObject(packages)) throw wrong('its "packages" is not an object');
    const tree = readFlatTree(packages, source.content);
    if (tree.installs.length > 0) return { ...tree, flagsDev: true, hasGraph: true };
    if (!isJsonObject(dependencies) || Object.keys(dependencies).length === 0) {
      const isEmptyProject =
        Object.hasOwn(packages, '') || (lockfileVersion !== undefined && tree.projects.length === 0);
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

/**
 * The dependencies of a package.json that are locked as something it does not allow, so that `npm install` would
 * replace what was audited. Tags, addresses and peers say nothing certain about the locked version.
 */
function driftedDependencies({ path, manifest }: ProjectFolder, tree: InstallTree): string[] {
  const scope = tree.scopeAt(path);
  // npm's releases differ on which section wins for a name that is in two, so either may satisfy.
  const satisfied = new Map<string, boolean>();
  for (const declared of declarationsOf(manifest)) {
    const install = declared.section === 'peerDependencies' ? undefined : findInstall(scope, declared.name);
    if (!install || satisfied.get(declared.name)) continue;
    satisfied.set(declared.name, allows(declared.name, specifierText(declared.specifier), install.locked));
  }
  return [...satisfied].filter(([, fits]) => !fits).map(([name]) => name);
}

/**
 * What locked packages require and the lockfile holds nowhere, as after a bad merge: npm would fetch it unaudited.
 * npm may rightly leave out what is optional or bundled, and all that an optional or unused package needs.
 */
function lostDependencies({ installs }: InstallTree, { unmet }: LockGraph): string[] {
  if (unmet.length === 0) return [];
  const present = new Set(installs.map(({ folderName }) => folderName));
  return unmet.flatMap(({ install: { entry }, name }) => {
    if (present.has(name) || !isJsonObject(entry)) return [];
    if (entry.optional || entry.extraneous || entry.inBundle || entry.bundleDependencies) return [];
    return isJsonObject(entry.optionalDependencies) && Object.hasOwn(entry.optionalDependencies, name) ? [] : name;
  });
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
