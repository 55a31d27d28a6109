import type { Coverage, EcosystemDefinition } from '../../model/ecosystem.js';
import { foldersAbove, groupByFolder, pathMatcher } from '../../model/file-patterns.js';
import type { FileTree } from '../../model/file-tree.js';
import { baseName, folderOf, normalizePath } from '../../model/paths.js';
import { typosquatFinder } from '../../typosquats/typosquat-finder.js';
import { centralPackagesParser } from './central-packages.js';
import { isPackageId } from './package-id.js';
import { packagesConfigParser } from './packages-config.js';
import { packagesLockParser } from './packages-lock.js';
import { projectAssetsParser } from './project-assets.js';
import { projectFileParser } from './project-file.js';
import { STARTER_ADVISORIES } from './starter-advisories.js';
import { NugetTyposquats } from './typosquats.js';
import { normalizeNugetVersion, nugetVersions } from './version.js';

declare module '../../model/ecosystem.js' {
  interface EcosystemNames {
    nuget: true;
  }
}

export const nuget: EcosystemDefinition = {
  name: 'nuget',
  osvName: 'NuGet',
  isPackageName: isPackageId,
  nameKey: (name) => name.toLowerCase(),
  versions: nugetVersions,
  normalizeVersion: normalizeNugetVersion,
  isVersionRange: (text) => /^[[(<>=]|\*/.test(text),
  purlType: 'nuget',
  findTyposquat: typosquatFinder(NugetTyposquats),
  starterAdvisories: STARTER_ADVISORIES,
  parsers: [
    packagesLockParser,
    projectAssetsParser,
    projectFileParser,
    { ...packagesConfigParser, mayBeIncluded: true },
    centralPackagesParser,
  ],
  coverage,
  hasTargetFrameworks: true,
};

export const isProjectFile = pathMatcher(projectFileParser.files);
export const isPackagesConfig = pathMatcher(packagesConfigParser.files);
const isCentralPackages = pathMatcher(centralPackagesParser.files);
const SHARED_LOCKFILE = 'packages.lock.json';
const ASSETS = 'project.assets.json';

/** The folder keeps its letter case, and the file's name does not. */
const keyOf = (folder: string, name: string): string => `${folder}/${name.toLowerCase()}`;
const keyOfPath = (path: string): string => keyOf(folderOf(path), baseName(path));

/** NuGet writes an underscore for each space in the project's name. */
function ownLockfileName(project: string): string {
  const name = baseName(project);
  return `packages.${name.slice(0, name.lastIndexOf('.')).replaceAll(' ', '_')}.lock.json`;
}

function coverage(paths: readonly string[], tree: FileTree): Coverage {
  const covered = new Map<string, string | null>();
  const projects = paths.filter(isProjectFile);

  // An empty lock file only asks restore to write one for its project, even if that project is unreadable.
  const lockfileKeys = new Set(
    tree.manifestPaths
      .filter(isProjectFile)
      .flatMap((project) => [SHARED_LOCKFILE, ownLockfileName(project)].map((name) => keyOf(folderOf(project), name))),
  );
  const aboveProjects = new Set(projects.flatMap((project) => [...foldersAbove(project.toLowerCase()), '']));
  for (const path of paths) {
    const isOptIn = lockfileKeys.has(keyOfPath(path)) && tree.isBlank(path);
    if (isOptIn || (isCentralPackages(path) && aboveProjects.has(folderOf(path).toLowerCase())))
      covered.set(path, null);
  }

  const remaining = paths.filter((path) => !covered.has(path));
  const byKey = new Map(remaining.reverse().map((path) => [keyOfPath(path), path]));
  const find = (folder: string, name: string): string | undefined => byKey.get(keyOf(folder, name));
  for (const [folder, siblings] of groupByFolder(projects)) {
    // Where projects share a folder, a lockfile without a project's name may belong to any of them, and covers none.
    const shared =
      siblings.length === 1 &&
      (find(folder, SHARED_LOCKFILE) ?? find(normalizePath(`${folder}/obj`), ASSETS) ?? find(folder, ASSETS));
    for (const project of siblings) {
      const lockfile = find(folder, ownLockfileName(project)) ?? shared;
      if (lockfile) covered.set(project, lockfile);
    }
  }
  return covered;
}
