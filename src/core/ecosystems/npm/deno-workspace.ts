// Says which deno.json and package.json files a deno.lock stands for, and what they ask for.
import type { SourceFile } from '../../model/audit-request.js';
import type { Coverage } from '../../model/ecosystem.js';
import { Failure } from '../../model/errors.js';
import { pathMatcher } from '../../model/file-patterns.js';
import type { FileTree } from '../../model/file-tree.js';
import { folderOf, normalizePath } from '../../model/paths.js';
import { isJsonObject, type JsonObject } from '../../model/read-json.js';
import { declarationsOf, readPackageJson, specifierText } from './declarations.js';
import { denoJsonParser, importsOf, npmRequestOf, type NpmRequest } from './deno-json.js';
import { readDenoLock, type DenoLock } from './deno-lock-layout.js';
import { LOCKFILE_PARSERS, lockedFolders } from './lockfiles.js';
import { npmOverrides, Overrides, selectionOf, type Override } from './overrides.js';
import { followAlias, specifierKind } from './specifier.js';

const isDenoLock = pathMatcher(['deno.lock']);
const isDenoJson = pathMatcher(denoJsonParser.files);
const isPackageJson = pathMatcher(['package.json']);

export interface DeclaredRequest extends NpmRequest {
  readonly dev: boolean | null;
  readonly isOptional?: boolean;
  /** A member of the workspace has this name. */
  readonly isOwn?: boolean;
  readonly isOverridden?: boolean;
}

/** The texts in a list, or in the values of a table, which is how older lockfiles write the same list. */
export function stringsIn(value: unknown): string[] {
  const items: unknown[] = Array.isArray(value) ? value : isJsonObject(value) ? Object.values(value) : [];
  return items.filter((item) => typeof item === 'string');
}

/** Tools that run Deno beside Node, such as Netlify's, write a lockfile that holds nothing of the package.json. */
const locksPackageJson = ({ specifiers }: DenoLock): boolean => specifiers.size > 0;

/** Pairs the manifests among `paths` with the deno.lock that locks them. */
export function denoCoverage(paths: readonly string[], tree: FileTree): Coverage {
  const lockfiles = new Map<string, { path: string; deno: DenoLock }>();
  for (const path of paths.filter(isDenoLock)) {
    try {
      const deno = tree.parse(tree.get(path), readDenoLock);
      for (const member of deno.members.keys()) {
        const folder = normalizePath(`${path}/../${member}`);
        if (member === '' || !lockfiles.has(folder)) lockfiles.set(folder, { path, deno });
      }
    } catch (error) {
      // Auditing the file reports what is wrong with it.
      if (!(error instanceof Failure)) throw error;
    }
  }
  const covered = new Map<string, string | null>();
  for (const path of paths) {
    const lockfile = lockfiles.get(folderOf(path));
    const isLocked = lockfile && (isDenoJson(path) || (isPackageJson(path) && locksPackageJson(lockfile.deno)));
    if (isLocked) covered.set(path, lockfile.path);
    // An empty deno.json only marks a folder as Deno's.
    else if (isDenoJson(path) && tree.isBlank(path)) covered.set(path, null);
  }
  return covered;
}

/** What the workspace asks of npm: by its own files where the tree has them, and else by the lockfile's record of them. */
export function declaredRequests(source: SourceFile, deno: DenoLock, tree: FileTree): DeclaredRequest[] {
  const members = [...deno.members].map(([folder, record]) => {
    const find = (name: string): SourceFile | undefined => tree.beside(source, `${folder}/${name}`);
    const file = find('package.json');
    const manifest = file && tree.parse(file, readPackageJson);
    return { file, record, manifest, configuration: find('deno.json') ?? find('deno.jsonc') };
  });
  const ownNames = new Set(members.map(({ manifest }) => manifest?.name));
  const root = members[0]?.manifest ?? {};
  const overridden = new Overrides(npmOverrides(root.overrides, root));
  const requestsIn = (specifiers: readonly string[]): DeclaredRequest[] =>
    specifiers.flatMap((each) => npmRequestOf(each) ?? []).map((request) => ({ ...request, dev: null }));

  return members
    .flatMap(({ file, record, manifest, configuration }) => {
      const imports = requestsIn(configuration ? importsOf(configuration, tree) : stringsIn(record.dependencies));
      if (!locksPackageJson(deno) || isLockedByNode(file ?? source, tree)) return imports;
      const recorded = isJsonObject(record.packageJson) ? record.packageJson.dependencies : [];
      return [...imports, ...(manifest ? requestsOfPackageJson(manifest) : requestsIn(stringsIn(recorded)))];
    })
    .map((request) => ({ ...request, isOwn: ownNames.has(request.name), isOverridden: overridden.has(request.name) }));
}

/** The addresses that the workspace's import maps name. Deno locks one only after it has fetched it. */
export function declaredAddresses(source: SourceFile, deno: DenoLock, tree: FileTree): string[] {
  return [...deno.members.keys()]
    .flatMap(
      (folder) => tree.beside(source, `${folder}/deno.json`) ?? tree.beside(source, `${folder}/deno.jsonc`) ?? [],
    )
    .flatMap((configuration) => importsOf(configuration, tree))
    .filter((target) => /^https?:/i.test(target));
}

/** The root's overrides that the lockfile does not record. No Deno that writes a version before 5 applies any. */
export function unrecordedOverrides(source: SourceFile, deno: DenoLock, tree: FileTree): Override[] {
  const file = tree.beside(source, 'package.json');
  if (!file || Number(deno.version) < 5 || !locksPackageJson(deno) || isLockedByNode(file, tree)) return [];
  const root = tree.parse(file, readPackageJson);
  const keyOf = (override: Override): string => `${selectionOf(override)} ${override.specifier}`;
  const record = deno.members.get('')?.packageJson;
  const recorded = new Set(npmOverrides(isJsonObject(record) && record.overrides, root).map(keyOf));
  return npmOverrides(root.overrides, root).filter((override) => !recorded.has(keyOf(override)));
}

function requestsOfPackageJson(manifest: JsonObject): DeclaredRequest[] {
  return declarationsOf(manifest).flatMap(({ name: alias, specifier: written, section }) => {
    const { name, specifier: range } = followAlias(alias, specifierText(written).trim());
    const isOwn = specifierKind(range) === 'own-folder';
    if (isOwn || section === 'peerDependencies' || range.startsWith('jsr:')) return [];
    const isOptional = section === 'optionalDependencies';
    return { name, range, dev: section === 'devDependencies', isOptional };
  });
}

/** Tells whether another package manager locks a folder's package.json, which Deno then need not install. */
function isLockedByNode(file: SourceFile, tree: FileTree): boolean {
  const names = LOCKFILE_PARSERS.flatMap(({ files }) => files);
  return lockedFolders(tree).has(file.path) || names.some((name) => tree.has(normalizePath(`${file.path}/../${name}`)));
}
