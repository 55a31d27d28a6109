// https://learn.microsoft.com/nuget/reference/packages-config
import type { SourceFile } from '../../model/audit-request.js';
import { excerpt } from '../../model/excerpt.js';
import { checkPackageCount, shapeFailure } from '../../model/file-failures.js';
import type { FileTree } from '../../model/file-tree.js';
import type { ManifestParser } from '../../model/manifest.js';
import { readXml } from '../../model/read-xml.js';
import { sameText } from './msbuild/values.js';
import { attribute } from './msbuild/workspace.js';
import { faultOf, PackageList } from './package-list.js';
import { normalizeNugetVersion } from './version.js';

export const packagesConfigParser: ManifestParser = {
  files: ['packages.config', 'packages.*.config'],
  label: 'packages.config',
  extract(file, { tree }) {
    const list = new PackageList(file.path);
    readPackagesConfig(file, tree, list, null);
    return list.toManifest();
  },
};

/** The file lists transitive packages too, at exact versions, and does not tell which those are. */
export function readPackagesConfig(file: SourceFile, tree: FileTree, list: PackageList, direct: false | null): void {
  const root = tree.parse(file, readXml);
  const refuse = (cause: string): Error => shapeFailure(file, 'a packages.config', cause);
  if (!sameText(root.name, 'packages')) throw refuse(`its root element is <${excerpt(root.name)}>, not <packages>`);
  checkPackageCount(root.children.length, file.path);
  for (const element of root.children) {
    const { line } = element;
    const name = sameText(element.name, 'package') && attribute(element, 'id');
    if (!name) throw refuse(`the element at line ${line} is not a <package> with an id`);
    const requested = attribute(element, 'version') ?? '';
    const version = normalizeNugetVersion(requested);
    const reason = faultOf(name, requested);
    const dev = sameText(attribute(element, 'developmentDependency') ?? '', 'true') || null;
    if (version !== undefined && !reason) list.add({ name, direct, dev, path: file.path, line }, version);
    else list.skip({ id: name, requested, reason: reason ?? 'invalid' });
  }
}
