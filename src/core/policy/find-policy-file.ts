import type { SourceFile } from '../model/audit-request.js';
import { ECOSYSTEM_PARSERS } from '../ecosystems/lookup.js';
import { FileRules } from '../model/file-patterns.js';
import { folderOf, isWithin, normalizePath } from '../model/paths.js';
import { unauditedKindOf } from '../model/unaudited-files.js';
import { isPolicyPath } from './excludes.js';

const FILE_RULES = new FileRules(ECOSYSTEM_PARSERS);

export interface PolicyFile extends SourceFile {
  /** These policy files have other content, and are just as near to the root. */
  readonly conflicting?: readonly string[];
  /** These policy files have other content, and are deeper in the tree. */
  readonly unused?: readonly string[];
  /** This is the policy's folder, and is set only when some manifest lies outside it. */
  readonly confinedTo?: string;
  /** This says why the file's content could not be read. */
  readonly unreadBecause?: string;
  /** This is set when the project supplied the file, because the audit's own files hold none. */
  readonly isStored?: boolean;
}

/** The `.service.yml` nearest to the root; of equally near ones, the first by path. An installed package's never counts. */
export function findPolicyFile(files: readonly SourceFile[]): PolicyFile | undefined {
  const [nearest, ...others] = files
    .map((file) => ({ file, path: normalizePath(file.path.trim()).toLowerCase() }))
    .filter(({ path }) => isPolicyPath(path) && !FILE_RULES.isInstalled(path))
    .map((each) => ({ ...each, depth: each.path.split('/').length }))
    .sort((a, b) => a.depth - b.depth || (a.path < b.path ? -1 : Number(a.path > b.path)));
  if (!nearest) return undefined;

  const { path, content } = nearest.file;
  const differing = others.filter(({ file }) => file.content !== content);
  const conflicting = differing.filter(({ depth }) => depth === nearest.depth).map(({ file }) => file.path);
  const unused = differing.filter(({ depth }) => depth > nearest.depth).map(({ file }) => file.path);
  return { path, content, conflicting, unused };
}

/** The policy's folder if any of these files is a manifest outside it. */
export function confinementOf(policy: SourceFile, paths: readonly string[]): string | undefined {
  const folder = folderOf(normalizePath(policy.path.trim()));
  const isOutside = (path: string): boolean =>
    FILE_RULES.roleOf(path) !== 'companion' &&
    unauditedKindOf(path) !== 'other-ecosystem' &&
    !isWithin(folder, normalizePath(path));
  return paths.some(isOutside) ? folder : undefined;
}
