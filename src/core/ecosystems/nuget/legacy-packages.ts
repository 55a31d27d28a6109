// The packages that a project gets without PackageReference: from packages.config, from HintPaths, or from Paket.
import type { SourceFile } from '../../model/audit-request.js';
import { foldersAbove } from '../../model/file-patterns.js';
import { baseName, type FileTree, normalizePath } from '../../model/file-tree.js';
import { withoutExtension } from './msbuild/functions.js';
import type { Build } from './msbuild/project-graph.js';
import type { PackageList } from './package-list.js';
import { readPackagesConfig } from './packages-config.js';
import { nugetVersions } from './version.js';

const manifestsByTree = new WeakMap<FileTree, ReadonlySet<string>>();

/** A paket.lock that is only a companion is not audited, and so stands for nothing. */
function auditedPaketLock(project: SourceFile, tree: FileTree): SourceFile | undefined {
  const manifests = manifestsByTree.get(tree) ?? new Set(tree.manifestPaths);
  manifestsByTree.set(tree, manifests);
  for (const folder of [...foldersAbove(project.path), '']) {
    const lock = tree.find(normalizePath(`${folder}/paket.lock`));
    if (lock) return manifests.has(lock.path) ? lock : undefined;
  }
  return undefined;
}

/** In lower case. */
function lockedIds({ content }: SourceFile): ReadonlySet<string> {
  return new Set([...content.toLowerCase().matchAll(/^ {4}([\w.-]+) \(/gm)].map(([, id = '']) => id));
}

const PACKAGE_FOLDER = /(?:^|[\\/)\0])packages[\\/]+([^\\/]{1,400})[\\/]/i;

/** A folder is named `<id>.<version>`, and an id may have numbers too, so the longest version wins. */
function splitFolder(folder: string): [id: string, version: string] {
  for (const { index } of folder.matchAll(/\.(?=\d)/g)) {
    if (nugetVersions.parse(folder.slice(index + 1))) return [folder.slice(0, index), folder.slice(index + 1)];
  }
  return [folder, ''];
}

/** Adds the packages of a project without PackageReference. Its packages.config lists them all, and its HintPaths some. */
export function addLegacyPackages(
  builds: readonly Build[],
  tree: FileTree,
  list: PackageList,
  direct: false | null,
): void {
  const project = builds[0]?.evaluation.project;
  if (!project) return;
  const usesPaket = builds.some(({ evaluation, hasPaketReferences }) => evaluation.usesPaket || hasPaketReferences);
  const hasHints = builds.some(({ hintPaths }) => hintPaths.length > 0);
  const paketLock = usesPaket || hasHints ? auditedPaketLock(project, tree) : undefined;
  if (usesPaket && !paketLock) {
    const message = `${project.path} gets packages from Paket, and no paket.lock above it was audited. Run paket install if there is none, and scan the folder that holds it.`;
    list.say({ code: 'missing-import', message, incomplete: true });
  }

  const ownName = `packages.${withoutExtension(baseName(project.path)).replaceAll(' ', '_')}.config`;
  const config = tree.beside(project, ownName) ?? tree.beside(project, 'packages.config');
  if (config && builds.some(({ evaluation, references }) => !evaluation.usesSdk || references.length === 0)) {
    readPackagesConfig(config, tree, list, direct);
    return;
  }

  const seen = new Set<string>();
  for (const { text, path, line } of builds.flatMap(({ hintPaths }) => hintPaths)) {
    const folder = PACKAGE_FOLDER.exec(text)?.[1];
    if (folder === undefined || seen.has(folder)) continue;
    const [name, version] = splitFolder(folder);
    // Paket names a package's folder without its version.
    if (paketLock && tree.parse(paketLock, lockedIds).has(folder.toLowerCase())) continue;
    seen.add(folder);
    list.addLowest({ name, direct, dev: null, path, line }, version);
  }
  if (seen.size > 0) {
    const message = `Packages were taken from the HintPaths in ${project.path}, which leave out those without an assembly. Include its packages.config, or exclude the project if it is not built.`;
    list.say({ code: 'hint-paths', message, incomplete: true });
  } else if (!usesPaket && builds.some(({ namesPackagesConfig }) => namesPackagesConfig)) {
    const message = `${project.path} keeps its packages in packages.config, which is not among the scanned files. Include that file, or exclude the project if it is not built.`;
    list.say({ code: 'missing-import', message, incomplete: true });
  }
}
