import type { SourceFile } from '../../model/audit-request.js';
import type { ManifestParser, ParseContext, ParsedManifest } from '../../model/manifest.js';
import type { Build } from './msbuild/builds.js';
import type { Evaluation } from './msbuild/evaluate-project.js';
import { importNotices, missingProjectsNotice, versionNotices } from './msbuild/evaluation-notices.js';
import type { PackageItem } from './msbuild/package-items.js';
import { type ProjectNode, projectGraphs, withReferenced } from './msbuild/project-graph.js';
import { Workspace } from './msbuild/workspace.js';
import { addLegacyPackages } from './legacy-packages.js';
import { faultOf, PackageList } from './package-list.js';
import { flowingFrom, ProjectRestorer } from './restore-project.js';

export const projectFileParser: ManifestParser = {
  files: ['*.csproj', '*.fsproj', '*.vbproj'],
  companions: ['*.props', '*.targets', '*.projitems'],
  outputFolders: ['bin', 'obj'],
  extract,
};

async function extract(file: SourceFile, context: ParseContext): Promise<ParsedManifest> {
  const { tree, registry, targetFramework } = context;
  const workspace = new Workspace(context, file.path);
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
    byPath.set(path, [...(byPath.get(path) ?? []), build]);
  }
  return byPath;
}

/** Lists the references that restore was not given. */
function listUnusable(path: string, nodes: readonly ProjectNode[], list: PackageList): void {
  const lacking: [PackageItem, Evaluation][] = [];
  for (const node of nodes) {
    const { evaluation, references } = node.build;
    for (const item of evaluation.project.path === path ? references : flowingFrom(node)) {
      for (const range of item.ranges) {
        const reason = faultOf(item.id, range, item.written);
        if (reason) list.skip({ id: item.id, requested: item.written, reason });
        if (reason === 'no-version') lacking.push([item, evaluation]);
      }
    }
  }
  list.say(...versionNotices(path, lacking));
}
