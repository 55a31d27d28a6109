import type { ManifestParser } from '../../model/manifest.js';
import { evaluateProject } from './msbuild/evaluate-project.js';
import { importNotices, versionNotices } from './msbuild/evaluation-notices.js';
import { readCentralItems } from './msbuild/package-items.js';
import { UNKNOWN } from './msbuild/values.js';
import { Workspace } from './msbuild/workspace.js';
import { frameworkName, parseFramework } from './framework.js';
import { faultOf, PackageList } from './package-list.js';

/** Directory.Packages.props without a project: every version that it offers is checked, used or not. */
export const centralPackagesParser: ManifestParser = {
  files: ['Directory.Packages.props'],
  extract(file, context) {
    const workspace = new Workspace(context.tree, file.path);
    const list = new PackageList(file.path);
    const framework = parseFramework(context.targetFramework ?? '');
    for (const scenario of workspace.scenarios()) {
      const evaluation = evaluateProject(workspace, file, scenario, framework ? frameworkName(framework) : UNKNOWN);
      // The projects, which are not here, may set any property that an item's condition reads.
      evaluation.properties.mayLackFiles = true;
      const lacking = readCentralItems(evaluation, workspace.budget).filter(
        ({ id, ranges, written, buildOnly, path, line }) => {
          const faults = ranges.map((range) => {
            const reason = faultOf(id, range, written);
            if (reason) list.skip({ id, requested: written, reason });
            else list.addLowest({ name: id, direct: buildOnly || null, dev: buildOnly || null, path, line }, range);
            return reason;
          });
          return faults.includes('no-version');
        },
      );
      list.say(...importNotices(file.path, [evaluation]));
      list.say(
        ...versionNotices(
          file.path,
          lacking.map((item) => [item, evaluation]),
        ),
      );
    }
    list.say({
      code: 'direct-only',
      message: `${file.path} lists versions that projects may use, not what they install, so transitive packages were not checked. Scan it together with its projects.`,
      incomplete: true,
    });
    return list.toManifest();
  },
};
