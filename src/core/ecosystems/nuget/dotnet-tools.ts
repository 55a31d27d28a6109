// https://learn.microsoft.com/dotnet/core/tools/local-tools-how-to-use
import type { SourceFile } from '../../model/audit-request.js';
import { shapeFailure } from '../../model/file-failures.js';
import type { ManifestParser, ParsedManifest } from '../../model/manifest.js';
import { isJsonObject, propertyOf, readJsonc } from '../../model/read-json.js';
import { faultOf, PackageList } from './package-list.js';
import { normalizeNugetVersion } from './version.js';

export const dotnetToolsParser: ManifestParser = {
  files: ['dotnet-tools.json'],
  ignoresFramework: true,
  extract,
};

/** A tool's package holds everything that it needs, so restore installs nothing but the tools themselves. */
function extract(source: SourceFile): ParsedManifest {
  const { value: manifest, lineOf } = readJsonc(source);
  const wrong = (cause: string): Error => shapeFailure(source, 'a .NET tool manifest', cause);
  if (!isJsonObject(manifest)) throw wrong('it is not a JSON object');
  const tools = propertyOf(manifest, 'tools') ?? (propertyOf(manifest, 'isRoot') === undefined ? undefined : {});
  if (!isJsonObject(tools)) throw wrong('it has no "tools" object');

  const list = new PackageList(source.path);
  for (const [name, tool] of Object.entries(tools)) {
    const written = isJsonObject(tool) ? propertyOf(tool, 'version') : undefined;
    const requested = typeof written === 'string' ? written : '';
    const version = normalizeNugetVersion(requested);
    const reason = faultOf(name, requested);
    if (version === undefined || reason) list.skip({ id: name, requested, reason: reason ?? 'not-pinned' });
    else list.add({ name, direct: true, dev: true, path: source.path, line: lineOf(tool) ?? 1 }, version);
  }
  return list.toManifest();
}
