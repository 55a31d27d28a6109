// The dashboard's file picker uses this module too, so it must not depend on Node.
import type { SourceFile } from './audit-request.js';
import { leadingDirectives } from './leading-directives.js';
import { baseName, folderOf, normalizePath } from './paths.js';

/**
 * Says which files a parser wants, as plain data. A pattern matches the end of a path in any letter case, and `*` in it
 * stands for any text within one name. One that starts with `!` makes an exception.
 */
export interface FilePatterns {
  /** The parser's own manifests. A pattern such as `obj/name` also finds its file in an output folder. */
  readonly files: readonly string[];
  /** When this is set, one of `files` is a manifest only if its text matches this regular expression. */
  readonly containing?: string;
  /** When this is set, `files` are source code, and one is a manifest only if a line at its top starts with this. */
  readonly directive?: string;
  /** Files that the parser looks up while it reads a manifest. */
  readonly companions?: readonly string[];
  /** Folders beside one of `files` that hold what it builds. Elsewhere, such a name is an ordinary folder's. */
  readonly outputFolders?: readonly string[];
  /** Folders that hold installed packages, wherever they are. */
  readonly installFolders?: readonly string[];
}

type PathTest = (path: string) => boolean;

export const POLICY_FILES = ['.service.yml', '.service.yaml'];

/** Returns a test of whether a normalized path ends with one of the patterns, and with none of those after a `!`. */
export function pathMatcher(patterns: readonly string[] = []): PathTest {
  const isWanted = endingTest(patterns.filter((pattern) => !pattern.startsWith('!')));
  const isExcepted = endingTest(patterns.filter((pattern) => pattern.startsWith('!')).map((each) => each.slice(1)));
  return (path) => isWanted(path) && !isExcepted(path);
}

function endingTest(patterns: readonly string[]): PathTest {
  const sources = patterns.map((pattern) => pattern.replace(/[^\w*/]/g, '\\$&').replaceAll('*', '[^/]*'));
  const expression = new RegExp(`(?:^|/)(?:${sources.join('|')})$`, 'i');
  // Most paths have none of these endings, and then the expression is never compiled.
  const endings = patterns.map((pattern) => pattern.slice(pattern.lastIndexOf('*') + 1).toLowerCase());
  return (path) => {
    const lowerCase = path.toLowerCase();
    return endings.some((ending) => lowerCase.endsWith(ending)) && expression.test(path);
  };
}

/** Answers every question that a walk asks about a path, from the parsers' patterns. Paths are relative to the tree. */
export class FileRules<Parser extends FilePatterns = FilePatterns> {
  private readonly formats: readonly { parser: Parser; owns: PathTest; builds: PathTest }[];
  private readonly isManifest: PathTest;
  private readonly isCompanion: PathTest;
  private readonly isInstallFolder: PathTest;
  private readonly isWantedOutput: PathTest;
  private readonly holdsWantedOutput: PathTest;

  constructor(parsers: readonly Parser[]) {
    this.formats = parsers.map((parser) => ({
      parser,
      owns: pathMatcher(parser.files),
      builds: pathMatcher(parser.outputFolders),
    }));
    const files = parsers.flatMap((parser) => parser.files);
    const companions = [...POLICY_FILES, ...parsers.flatMap((parser) => parser.companions ?? [])];
    const inFolders = [...files, ...companions].filter((pattern) => pattern.includes('/'));
    this.isManifest = pathMatcher(files);
    this.isCompanion = pathMatcher(companions);
    this.isInstallFolder = pathMatcher(parsers.flatMap((parser) => parser.installFolders ?? []));
    this.isWantedOutput = pathMatcher(inFolders);
    this.holdsWantedOutput = pathMatcher(inFolders.flatMap(foldersAbove));
  }

  /** Returns the first parser that claims the file. Without `content`, the path alone decides. */
  parserOf({ path, content }: { readonly path: string; readonly content?: string }): Parser | undefined {
    const fits = ({ containing, directive }: Parser): boolean => {
      if (content === undefined) return true;
      if (directive !== undefined) return leadingDirectives(content, directive).directives.length > 0;
      return !containing || new RegExp(containing).test(content);
    };
    return this.formats.find(({ parser, owns }) => owns(path) && fits(parser))?.parser;
  }

  /** Returns undefined for a file that is not worth opening. The path may have either slash. */
  roleOf(path: string): 'manifest' | 'companion' | undefined {
    const normalized = normalizePath(path);
    const role = this.isManifest(normalized) ? 'manifest' : this.isCompanion(normalized) ? 'companion' : undefined;
    return role && foldersAbove(normalized).every((folder) => this.entersFolder(folder)) ? role : undefined;
  }

  /** Tells whether a file that was opened for its name is still wanted once its content is known. */
  keeps({ path, content }: SourceFile): boolean {
    const normalized = normalizePath(path);
    return this.isCompanion(normalized) || this.parserOf({ path: normalized, content }) !== undefined;
  }

  entersFolder(path: string): boolean {
    return !this.isInstallFolder(path) && baseName(path).toLowerCase() !== '.git';
  }

  isInstalled(path: string): boolean {
    return foldersAbove(path).some(this.isInstallFolder);
  }

  /** Returns a test of whether a folder holds what one of these files builds. */
  outputFolderTest(paths: readonly string[]): PathTest {
    const builders = this.formats
      .filter(({ parser }) => parser.outputFolders)
      .map(({ owns, builds }) => ({ builds, folders: new Set(paths.filter(owns).map(folderOf)) }));
    return (folder) => builders.some(({ builds, folders }) => builds(folder) && folders.has(folderOf(folder)));
  }

  /** Build output is left out, except for the files that a pattern names with their folder, and the way to them. */
  wantsOutput(path: string, isFolder: boolean): boolean {
    return isFolder ? this.holdsWantedOutput(path) : this.isWantedOutput(path);
  }

  /** For a flat list of a tree's files, returns a test for those that a walk would leave out as build output. */
  buildOutputTest(paths: readonly string[]): PathTest {
    const isOutputFolder = this.outputFolderTest(paths);
    return (path) => foldersAbove(path).some(isOutputFolder) && !this.isWantedOutput(path);
  }
}

/** Returns the folders that hold a path, nearest first and without the root. */
export function foldersAbove(path: string): string[] {
  const folders: string[] = [];
  for (let folder = folderOf(path); folder !== ''; folder = folderOf(folder)) folders.push(folder);
  return folders;
}

/** Groups paths by folder. Folders keep their letter case, because on Linux `App` and `app` are two projects. */
export function groupByFolder(paths: readonly string[]): ReadonlyMap<string, readonly string[]> {
  const groups = new Map<string, string[]>();
  for (const path of paths) {
    const siblings = groups.get(folderOf(path));
    if (siblings) siblings.push(path);
    else groups.set(folderOf(path), [path]);
  }
  return groups;
}
