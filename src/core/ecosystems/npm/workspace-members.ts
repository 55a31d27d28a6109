import { parse as parseJsonc } from 'jsonc-parser';
import type { SourceFile } from '../../model/audit-request.js';
import { Failure } from '../../model/errors.js';
import { LIMITS } from '../../model/limits.js';
import { baseName, normalizePath, type FileTree } from '../../model/file-tree.js';
import { findTooDeep } from '../../model/json-scan.js';
import { isJsonObject, readJson } from '../../model/read-json.js';

type FolderTest = (folder: string) => boolean;

const MAX_PATTERNS = 500;
const MAX_PATTERN_LENGTH = 256;
const UNSUPPORTED_GLOB = /[?[\]{}()]/;

/**
 * Tells whether a folder, relative to a lockfile, is a workspace whose dependencies that file locks. In doubt it is
 * not, so that its package.json is audited by itself.
 */
export function workspaceTest(lockfilePath: string, tree: FileTree): FolderTest {
  try {
    const lockfile = tree.find(lockfilePath);
    if (!lockfile) return () => false;
    const recorded = recordedFolders(lockfile);
    if (!recorded) return declaredWorkspaces(tree.beside(lockfile, 'package.json'));
    const folders = new Set(recorded.map(normalizePath));
    return (folder) => folders.has(folder);
  } catch (error) {
    // Auditing the file reports what is wrong with it.
    if (error instanceof Failure) return () => false;
    throw error;
  }
}

/** Undefined for Yarn 1, whose lockfile does not record its workspaces. */
function recordedFolders(lockfile: SourceFile): string[] | undefined {
  const { path, content } = lockfile;
  const captures = (text: string, pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, one = '']) => one);
  switch (baseName(path).toLowerCase()) {
    case 'yarn.lock':
      return /^"?__metadata"?:/m.test(content)
        ? captures(content, /^ +resolution: "@?[^@\n]+@workspace:(.+)"/gm)
        : undefined;
    case 'pnpm-lock.yaml':
      return content
        .split(/^(?=[^\s#])/m)
        .filter((section) => section.startsWith('importers:'))
        .flatMap((section) => captures(section, /^ {2}['"]?([^\s'"][^'":\n]*)['"]?:/gm));
    case 'bun.lock':
      return findTooDeep(content, LIMITS.nesting) === undefined ? keysOf(parseJsonc(content), 'workspaces') : [];
    default:
      return keysOf(readJson(lockfile), 'packages');
  }
}

function keysOf(document: unknown, field: string): string[] {
  const value = isJsonObject(document) ? document[field] : undefined;
  return isJsonObject(value) ? Object.keys(value) : [];
}

function declaredWorkspaces(packageJson: SourceFile | undefined): FolderTest {
  const manifest = packageJson && readJson(packageJson);
  const field = isJsonObject(manifest) ? manifest.workspaces : undefined;
  const listed = isJsonObject(field) ? field.packages : field;
  const patterns = Array.isArray(listed) ? listed.filter((each) => typeof each === 'string') : [];
  if (patterns.length > MAX_PATTERNS || patterns.some(({ length }) => length > MAX_PATTERN_LENGTH)) return () => false;

  const partsOf = (pattern: string): string[] => normalizePath(pattern.replace(/^!/, '')).split('/');
  const exclusions = patterns.filter((pattern) => pattern.startsWith('!'));
  if (exclusions.some((pattern) => UNSUPPORTED_GLOB.test(pattern))) return () => false;
  const included = patterns.filter((pattern) => !pattern.startsWith('!')).map(partsOf);
  const excluded = exclusions.map(partsOf);
  return (folder) => {
    const parts = folder.split('/');
    const fits = (pattern: readonly string[]): boolean => matches(pattern, parts, '**', nameMatches);
    return included.some(fits) && !excluded.some(fits);
  };
}

function nameMatches(pattern: string, name: string): boolean {
  return matches(pattern, name, '*', (a, b) => a === b);
}

/** Goes back to the last wildcard only. Glob libraries build expressions that a stranger's pattern can stall. */
function matches(
  pattern: ArrayLike<string>,
  items: ArrayLike<string>,
  wildcard: string,
  isSame: (expected: string, item: string) => boolean,
): boolean {
  let [at, lastWildcard, resume] = [0, -1, 0];
  for (let next = 0; next < items.length;) {
    const expected = pattern[at];
    if (expected === wildcard) [lastWildcard, resume, at] = [at, next, at + 1];
    else if (expected !== undefined && isSame(expected, items[next] ?? '')) [at, next] = [at + 1, next + 1];
    else if (lastWildcard === -1) return false;
    else [at, next] = [lastWildcard + 1, ++resume];
  }
  while (pattern[at] === wildcard) at += 1;
  return at === pattern.length;
}
