// The packages that a build fetches outside its dependency graph. No lock file records them.
import { listSome } from '../../model/excerpt.js';
import type { Notice } from '../../model/manifest.js';
import { type ProjectNode, withReferenced } from './msbuild/project-graph.js';
import { runtimePacks, type SharedFramework, USUAL_RUNTIMES } from './msbuild/runtime-packs.js';
import { ASPIRE } from './msbuild/sdks.js';
import { type Budget, isKnown, sameText } from './msbuild/values.js';
import { faultOf, type Listed, type PackageList } from './package-list.js';

/** Aspire takes these for the build machine, in the version of Aspire.Hosting.AppHost. */
const ASPIRE_TOOLS = ['Aspire.Dashboard.Sdk', 'Aspire.Hosting.Orchestration'].flatMap((id) =>
  USUAL_RUNTIMES.map((runtime) => `${id}.${runtime}`),
);

/**
 * Lists a project's `PackageDownload`s, the SDKs that it takes as packages, and the runtime that it ships. `restored`
 * holds the lower-case ids whose version an assets file has given.
 */
export function addDownloads(
  roots: readonly ProjectNode[],
  list: PackageList,
  budget: Budget,
  restored: ReadonlySet<string>,
): void {
  const seen = new Set<string>();
  const unpinned = new Set<string>();
  const add = (listed: Omit<Listed, 'direct'>, range: string, written = range): void => {
    budget.spend();
    if (seen.size === seen.add(`${listed.name} ${range}`).size) return;
    const reason = faultOf(listed.name, range, written);
    if (!reason) list.addLowest({ ...listed, direct: true }, range);
    else if (!restored.has(listed.name.toLowerCase())) list.skip({ id: listed.name, requested: written, reason });
  };

  for (const root of roots) {
    const { evaluation, downloads, references, framework } = root.build;
    const { properties, project, sdks } = evaluation;
    for (const { id, ranges, written, path, line } of downloads) {
      for (const range of ranges) add({ name: id, dev: null, path, line }, range, written);
    }
    for (const { name, version, kind, path, line } of sdks) {
      if (kind?.installed) continue;
      if (version === '') list.say(sdkVersionNotice(project.path, name));
      add({ name, dev: true, path, line }, version);
      if (kind !== ASPIRE || properties.isTrue('SkipAddAspireDefaultReferences')) continue;
      const host = references.find(({ id }) => sameText(id, 'Aspire.Hosting.AppHost'));
      for (const range of host?.ranges.filter((each) => !faultOf(host.id, each)) ?? []) {
        for (const tool of ASPIRE_TOOLS) add({ name: tool, dev: true, path, line }, range);
      }
    }

    const shared = (): SharedFramework[] =>
      withReferenced([root]).flatMap(({ build }) =>
        build.sharedFrameworks.map((each) => (build === root.build ? each : { ...each, versions: [''] })),
      );
    const packs = runtimePacks(properties, framework, root.build.sharedFrameworks, shared);
    const place = { dev: false, path: project.path, line: 1 };
    // An assets file has the packs of the machine that restored, and the others would have had the same version.
    const isRestored = packs.some(({ id }) => restored.has(id.toLowerCase()));
    for (const { id, version } of packs) {
      if (version !== '')
        add({ name: id, ...place }, version, isKnown(version) ? version : '$(RuntimeFrameworkVersion)');
      else if (!isRestored) unpinned.add(id);
    }
  }
  const path = roots[0]?.build.evaluation.project.path;
  if (unpinned.size === 0) return;
  list.say({
    code: 'runtime-unpinned',
    message: `${path} ships the runtime in the patch that the installed SDK chooses, so ${listSome([...unpinned])} were not checked. To check them, scan after dotnet restore, scan the published deps.json, or set RuntimeFrameworkVersion.`,
    incomplete: false,
  });
}

function sdkVersionNotice(path: string, name: string): Notice {
  const message = `No version could be worked out for the SDK ${listSome([name])} of ${path}. Include the global.json that has it in msbuild-sdks, or write the version after the SDK's name.`;
  return { code: 'missing-version', message, incomplete: true };
}
