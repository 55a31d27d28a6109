// NuGet's former project format: https://learn.microsoft.com/nuget/archive/project-json
import type { SourceFile } from '../../model/audit-request.js';
import { checkPackageCount, shapeFailure } from '../../model/file-failures.js';
import type { ManifestParser, ParsedManifest } from '../../model/manifest.js';
import { isJsonObject, readJsonc, type JsonObject } from '../../model/read-json.js';
import { faultOf, PackageList } from './package-list.js';

export const projectJsonParser: ManifestParser = {
  files: ['project.json'],
  // Nx has a file of the same name.
  containing: String.raw`"frameworks"\s*:\s*\{`,
  label: "NuGet's project.json",
  ignoresFramework: true,
  extract,
};

function extract(source: SourceFile): ParsedManifest {
  const { path } = source;
  const { value: project, lineOf } = readJsonc(source);
  if (!isJsonObject(project) || !isJsonObject(project.frameworks)) {
    throw shapeFailure(source, "NuGet's project.json", 'it has no "frameworks" object');
  }
  const sections = [project, ...Object.values(project.frameworks)]
    .map((each) => isJsonObject(each) && each.dependencies)
    .filter((each): each is JsonObject => isJsonObject(each));

  const list = new PackageList(path);
  let count = 0;
  for (const section of sections) {
    for (const [name, entry] of Object.entries(section)) {
      const { version, target } = isJsonObject(entry) ? entry : { version: entry, target: undefined };
      if (target === 'project') continue;
      checkPackageCount(++count, path);
      const requested = typeof version === 'string' ? version : '';
      const reason = faultOf(name, requested);
      if (reason) list.skip({ id: name, requested, reason });
      else list.addLowest({ name, direct: true, dev: null, path, line: lineOf(section) ?? 1 }, requested);
    }
  }
  if (count > 0) {
    const message = `${path} names direct dependencies only, so transitive packages were not checked. Move them to PackageReference items, or exclude the file.`;
    list.say({ code: 'direct-only', message, incomplete: true });
  }
  return list.toManifest();
}
