import type { SourceFile } from '../../model/audit-request.js';
import { Failure } from '../../model/errors.js';
import type { ManifestParser, ParseContext, ParsedManifest } from '../../model/manifest.js';
import { addDownloads } from './downloads.js';
import { addLegacyPackages } from './legacy-packages.js';
import type { Evaluation } from './msbuild/evaluate-project.js';
import {
  chosenBySdkNotices,
  importNotices,
  missingProjectsNotice,
  onlyBuildsNotice,
  versionNotices,
} from './msbuild/evaluation-notices.js';
import type { PackageItem } from './msbuild/package-items.js';
import { type Build, type ProjectNode, projectGraphs, takesPackages, withReferenced } from './msbuild/project-graph.js';
import { languageOf } from './msbuild/sdk-properties.js';
import { Workspace } from './msbuild/workspace.js';
import { faultOf, PackageList } from './package-list.js';
import { flowingFrom, ProjectRestorer, usableRanges } from './restore-project.js';

export const projectFileParser: ManifestParser = {
  files: ['*.csproj', '*.fsproj', '*.vbproj'],
  companions: ['*.props', '*.targets', '*.projitems', 'global.json'],
  outputFolders: ['bin', 'obj'],
  extract: resolveProject,
};

/** MSBuild takes any such name. The exceptions are other programs' files, which can be too large to open. */
export const otherProjectParser: ManifestParser = {
  files: ['*.*proj', '*.msbuild', ...['pbx', 'xcode', 'l', 'vd', 'pr', 'cam', 'tsc'].map((kind) => `!*.${kind}proj`)],
  containing: '<Project',
  label: 'any other MSBuild project',
  extract: resolveProject,
};

export const PROJECT_FILES = [...projectFileParser.files, ...otherProjectParser.files];

const NO_PACKAGES: ParsedManifest = { ecosystems: [], dependencies: [], unresolved: [], notices: [] };
const NAMES_PACKAGES = /Package(?:Reference|Download)|\bSdk\b/i;

/** Other programs keep XML in files whose names end in `proj` too. */
function isForeign(file: SourceFile, workspace: Workspace): boolean {
  if (languageOf(file.path) || NAMES_PACKAGES.test(file.content)) return false;
  try {
    workspace.rootOf(file);
    return false;
  } catch (error) {
    if (error instanceof Failure) return true;
    throw error;
  }
}

/** `restored` holds the lower-case ids of the downloads whose version an assets file has given. */
export async function resolveProject(
  file: SourceFile,
  context: ParseContext,
  restored: ReadonlySet<string> = new Set(),
): Promise<ParsedManifest> {
  const { tree, registry, targetFramework } = context;
  const workspace = new Workspace(tree, file.path);
  if (isForeign(file, workspace)) return NO_PACKAGES;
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
  addDownloads(roots, list, workspace.budget, restored);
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
  const builds = roots.map(({ build }) => build);
  list.say(...chosenBySdkNotices(file.path, builds));
  if (builds.some(takesPackages)) return list.toManifest();

  const links = tree.manifestPaths.length === 1 ? builds.flatMap((build) => build.links) : [];
  const alone = links.length > 0 ? [onlyBuildsNotice(file.path, links)] : [];
  list.say(...alone);
  const manifest = list.toManifest();
  const hasPackages =
    manifest.dependencies.length + manifest.unresolved.length > 0 ||
    builds.some(({ namesPackagesConfig, evaluation }) => namesPackagesConfig || evaluation.usesPaket);
  // Such a project's imports are mostly those of its own toolset.
  return hasPackages ? manifest : { ...NO_PACKAGES, notices: alone };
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
