import type { SourceFile } from '../../model/audit-request.js';
import { listSome } from '../../model/excerpt.js';
import { checkPackageCount } from '../../model/file-failures.js';
import type { ManifestParser, ParsedManifest } from '../../model/manifest.js';
import { isPackageId } from './package-id.js';
import { PackageList } from './package-list.js';
import { linesOf, referenceIn, SCRIPT_FILES } from './script-references.js';
import { normalizeNugetVersion } from './version.js';

export const scriptParser: ManifestParser = {
  files: SCRIPT_FILES,
  containing: 'nuget:|dotnet:',
  label: 'an F#, C# or Cake script',
  ignoresFramework: true,
  extract,
};

/** A script has no lockfile that its owner could add, so what is unknown of it leaves the audit complete. */
function extract({ path, content }: SourceFile): ParsedManifest {
  const list = new PackageList(path);
  const named: string[] = [];
  const unpinned: string[] = [];
  linesOf(content).forEach((text, index) => {
    const { name = '', requested = '' } = referenceIn(text) ?? {};
    if (!isPackageId(name)) return;
    checkPackageCount(named.push(name), path);
    const version = normalizeNugetVersion(requested.replace(/^\[(.*)\]$/, '$1'));
    if (version === undefined) unpinned.push(name);
    else list.add({ name, direct: true, dev: null, path, line: index + 1 }, version);
  });
  if (named.length > 0) {
    const rest = unpinned.length > 0 ? ` Nor were those that name no exact version: ${listSome(unpinned)}.` : '';
    const message = `${path} is a script that takes ${listSome(named)} from NuGet, and what those require was not checked.${rest} To check everything, reference them from a project.`;
    list.say({ code: 'script-packages', message, incomplete: false });
  }
  return list.toManifest();
}
