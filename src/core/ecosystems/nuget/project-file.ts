import type { SourceFile } from '../../model/audit-request.js';
import { baseName, type FileTree } from '../../model/file-tree.js';
import type { ManifestParser, ParseContext, ParsedManifest } from '../../model/manifest.js';
import type { Evaluation } from './msbuild/evaluate-project.js';
import { importNotices, missingProjectsNotice, versionNotices } from './msbuild/evaluation-notices.js';
import { withoutExtension } from './msbuild/functions.js';
import type { PackageItem } from './msbuild/package-items.js';
import { type Build, type ProjectNode, projectGraphs, withReferenced } from './msbuild/project-graph.js';
import { Workspace } from './msbuild/workspace.js';
import { faultOf, PackageList } from './package-list.js';
import { readPackagesConfig } from './packages-config.js';
import { flowingFrom, ProjectRestorer, usableRanges } from './restore-project.js';
import { nugetVersions } from './version.js';

export const projectFileParser: ManifestParser = {
  files: ['*.csproj', '*.fsproj', '*.vbproj'],
  companions: ['*.props', '*.targets', '*.projitems'],
  outputFolders: ['bin', 'obj'],
  extract,
};

async function extract(file: SourceFile, context: ParseContext): Promise<ParsedManifest> {
  const { tree, registry, targetFramework } = context;
  const workspace = new Workspace(tree, file.path);
  const roots = projectGraphs(workspace, file, targetFramework?.trim() || undefined);
  const nodes = withReferenced(roots);
  const list = new PackageList(file.path);

  const restorer = new ProjectRestorer(list, registry, workspace.budget);
  for (const root of roots) {
    // A packages.config is complete whatever the framework.
    const { evaluation, references } = root.build;
    const isLegacy = !evaluation.usesSdk && references.length === 0 && root.referenced.length === 0;
    if (!isLegacy || !tree.beside(file, 'packages.config')) await restorer.add(root);
  }
  restorer.finish();
  for (const [path, builds] of buildsByProject(nodes))
    addLegacyPackages(builds, tree, list, path === file.path ? null : false);

  listUnusable(file.path, nodes, list);
  list.say(
    ...importNotices(
      file.path,
      nodes.map(({ build }) => build.evaluation),
    ),
  );
  const missing = nodes.flatMap((node) => node.missing);
  if (missing.length > 0) list.say(missingProjectsNotice(file.path, missing));
  return list.toManifest();
}

function buildsByProject(nodes: readonly ProjectNode[]): Map<string, Build[]> {
  const byPath = new Map<string, Build[]>();
  for (const { build } of nodes) {
    const { path } = build.evaluation.project;
    if (!byPath.get(path)?.push(build)) byPath.set(path, [build]);
  }
  return byPath;
}

/** Lists the references that restore was not given. */
function listUnusable(path: string, nodes: readonly ProjectNode[], list: PackageList): void {
  const lacking: [PackageItem, Evaluation][] = [];
  for (const node of nodes) {
    const { evaluation, references } = node.build;
    for (const item of evaluation.project.path === path ? references : flowingFrom(node)) {
      if (usableRanges(item).length === item.ranges.length) continue;
      for (const range of item.ranges) {
        const reason = faultOf(item.id, range, item.written);
        if (reason) list.skip({ id: item.id, requested: item.written, reason });
        if (reason === 'no-version') lacking.push([item, evaluation]);
      }
    }
  }
  list.say(...versionNotices(path, lacking));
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
function addLegacyPackages(builds: readonly Build[], tree: FileTree, list: PackageList, direct: false | null): void {
  const project = builds[0]?.evaluation.project;
  if (!project) return;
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
