import { excerpt } from '../model/excerpt.js';
import type { FileTree } from '../model/file-tree.js';
import type { Notice } from '../model/manifest.js';
import { eachNameFirst, NAMED_FILES, NOT_READ, unauditedKindOf } from '../model/unaudited-files.js';
import { FILE_RULES } from './parse-manifest.js';

/** Whether a file of a tree is only named. An SBOM whose content was sent is audited. */
export function isOnlyNamed(path: string, tree: FileTree): boolean {
  const kind = unauditedKindOf(path);
  return kind === 'other-ecosystem' || (kind === 'sbom' && tree.holds(path, NOT_READ));
}

export function unauditedNotices(tree: FileTree): Notice[] {
  const named = tree.manifestPaths.filter((path) => isOnlyNamed(path, tree) && !FILE_RULES.isInstalled(path));
  const others = named.filter((path) => unauditedKindOf(path) === 'other-ecosystem');
  const sboms = named.filter((path) => unauditedKindOf(path) === 'sbom');
  const notices: Notice[] = [];
  if (others.length > 0) {
    const message = `These files belong to ecosystems other than npm and NuGet, so their packages were not checked: ${listOf(others)}. Check them with another scanner.`;
    notices.push({ code: 'other-ecosystems', message, incomplete: false });
  }
  if (sboms.length > 0) {
    const message = `The project's manifests were audited, and these SBOMs, which may be older, were not: ${listOf(sboms)}. If one describes something else, audit that file by itself.`;
    notices.push({ code: 'sbom-not-audited', message, incomplete: false });
  }
  return notices;
}

function listOf(paths: readonly string[]): string {
  const listed = eachNameFirst(paths).slice(0, NAMED_FILES).map(excerpt).join(', ');
  return paths.length > NAMED_FILES ? `${listed} and more` : listed;
}
