// The packages of a project that does not use PackageReference.
import { baseName, type FileTree } from '../../model/file-tree.js';
import type { Build } from './msbuild/builds.js';
import { withoutExtension } from './msbuild/functions.js';
import type { PackageList } from './package-list.js';
import { readPackagesConfig } from './packages-config.js';
import { nugetVersions } from './version.js';

const PACKAGE_FOLDER = /(?:^|[\\/)\0])packages[\\/]+([^\\/]{1,400})[\\/]/i;

/** A folder is named `<id>.<version>`, and an id may have numbers too, so the longest version wins. */
function splitFolder(folder: string): [id: string, version: string] {
  for (const { index } of folder.matchAll(/\.(?=\d)/g)) {
    if (nugetVersions.parse(folder.slice(index + 1))) return [folder.slice(0, index), folder.slice(index + 1)];
  }
  return [folder, ''];
}

/** Takes the builds of one project. Its packages.config is the whole list; without it, HintPaths tell a part. */
export function addLegacyPackages(
  builds: readonly Build[],
  tree: FileTree,
  list: PackageList,
  direct: false | null,
): void {
  const project = builds[0]?.evaluation.project;
  if (!project) return;
  const ownName = `packages.${withoutExtension(baseName(project.path)).replaceAll(' ', '_')}.config`;
  const config = tree.beside(project, ownName) ?? tree.beside(project, 'packages.config');
  if (config && builds.some(({ evaluation, references }) => !evaluation.usesSdk || references.length === 0)) {
    readPackagesConfig(config, list, direct);
    return;
  }

  const seen = new Set<string>();
  for (const { text, path, line } of builds.flatMap(({ hintPaths }) => hintPaths)) {
    const folder = PACKAGE_FOLDER.exec(text)?.[1];
    if (folder === undefined || seen.has(folder)) continue;
    seen.add(folder);
    const [name, version] = splitFolder(folder);
    list.addLowest({ name, direct, dev: null, path, line }, version);
  }
  if (seen.size > 0) {
    const message = `Packages were taken from the HintPaths in ${project.path}, which leave out those without an assembly. Send its packages.config in files.`;
    list.say({ code: 'hint-paths', message, incomplete: true });
  } else if (builds.some(({ namesPackagesConfig }) => namesPackagesConfig)) {
    const message = `${project.path} keeps its packages in packages.config, which was not sent. Send it in files.`;
    list.say({ code: 'missing-import', message, incomplete: true });
  }
}
