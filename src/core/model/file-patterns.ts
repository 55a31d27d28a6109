/** Which files a parser wants. A pattern is a file name in any letter case, in which `*` stands for any text. */
export interface FilePatterns {
  /** The parser's own manifests. */
  readonly files: readonly string[];
  /** Files that the parser looks up while it reads a manifest. */
  readonly companions?: readonly string[];
  /** Folders beside one of `files` that hold what it builds. */
  readonly outputFolders?: readonly string[];
}

/** Returns a test of whether a normalized path ends with one of the patterns. */
export function pathMatcher(patterns: readonly string[]): (path: string) => boolean {
  if (patterns.length === 0) return () => false;
  const sources = patterns.map((pattern) => pattern.replace(/[^\w*/]/g, '\\$&').replaceAll('*', '[^/]*'));
  const expression = new RegExp(`(?:^|/)(?:${sources.join('|')})$`, 'i');
  return (path) => expression.test(path);
}
