import type { SourceFile } from './audit-request.js';
import { Failure } from './errors.js';
import { LIMITS } from './limits.js';
import { checkedText } from './file-failures.js';
import { folderOf, normalizePath } from './paths.js';

export { baseName, folderOf, normalizePath } from './paths.js';

/** Paths are limited because every package's report repeats the path of its file. */
export const MAX_PATH_LENGTH = 1024;

function checkedPath(path: string): string {
  if (path.length > MAX_PATH_LENGTH) {
    throw new Failure('invalid', `A file's path is longer than ${MAX_PATH_LENGTH} characters.`);
  }
  const normalized = normalizePath(path.trim());
  if (normalized === '') throw new Failure('invalid', 'A file has no name.');
  return normalized;
}

type Reader<Value> = (file: SourceFile) => Value;

/** The files of one request, found by paths with either slash and in any letter case. */
export class FileTree {
  /** Normalised and distinct, in the order given. */
  readonly manifestPaths: readonly string[];
  private readonly byPath = new Map<string, SourceFile>();
  private readonly byLowerCasePath = new Map<string, SourceFile>();
  private readonly results = new Map<Reader<unknown>, Map<SourceFile, unknown>>();
  private pathsByFolder: Map<string, string[]> | undefined;

  constructor(manifests: SourceFile | readonly SourceFile[], companions: readonly SourceFile[] = []) {
    const listed = [manifests].flat();
    if (listed.length > LIMITS.files) {
      throw new Failure('too-large', `The request has more than ${LIMITS.files} manifests.`);
    }
    if (companions.length > LIMITS.files) {
      throw new Failure('too-large', `The request has more than ${LIMITS.files} companion files.`);
    }
    for (const manifest of listed) {
      const { path, content } = this.add(manifest);
      if (this.byPath.get(path)?.content !== content) {
        throw new Failure('invalid', `${path} was sent twice with different content; give each file its own path.`);
      }
    }
    this.manifestPaths = [...this.byPath.keys()];
    for (const file of companions) this.add(file);
  }

  /** The first manifest, which in most requests is the only one. */
  get manifest(): SourceFile {
    return this.get(this.manifestPaths[0] ?? '');
  }

  get(path: string): SourceFile {
    const file = this.find(path);
    if (!file) throw new RangeError(`The tree has no file ${path}.`);
    return file;
  }

  has(normalizedPath: string): boolean {
    return this.byLowerCasePath.has(normalizedPath.toLowerCase());
  }

  /** Whether a file holds nothing but white space. Unlike `get`, it never fails on the encoding. */
  isBlank(path: string): boolean {
    const content = this.byPath.get(path)?.content;
    return content !== undefined && !/\S/.test(content);
  }

  /** Whether a file has exactly this content. Like `isBlank`, it never fails on the encoding. */
  holds(path: string, content: string): boolean {
    return this.byPath.get(path)?.content === content;
  }

  /** Keeps a file that is known to be broken from being found as a companion. */
  forget(path: string): void {
    this.byPath.delete(path);
    if (this.byLowerCasePath.get(path.toLowerCase())?.path === path) this.byLowerCasePath.delete(path.toLowerCase());
  }

  get paths(): readonly string[] {
    return [...this.byPath.keys()];
  }

  /** The paths at any depth below a folder, whose name may be in any letter case and is empty for the root. */
  pathsBelow(folder: string): readonly string[] {
    this.pathsByFolder ??= indexByFolder(this.paths);
    return this.pathsByFolder.get(folder.toLowerCase()) ?? [];
  }

  /** An exact spelling wins over one in another case. A companion's text is checked only when it is asked for. */
  find(path: string): SourceFile | undefined {
    const wanted = normalizePath(path);
    const file = this.byPath.get(wanted) ?? this.byLowerCasePath.get(wanted.toLowerCase());
    return file && this.parse(file, checkedText);
  }

  /** Runs a reader once for each file, however many manifests need that file. A failure is remembered too. */
  parse<Value>(file: SourceFile, reader: Reader<Value>): Value {
    const results = this.results.get(reader) ?? new Map<SourceFile, unknown>();
    this.results.set(reader, results);
    try {
      if (!results.has(file)) results.set(file, reader(file));
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      results.set(file, error);
    }
    const result = results.get(file);
    if (result instanceof Failure) throw result;
    return result as Value;
  }

  /** Finds a path that is relative to the folder of `file`. */
  beside(file: SourceFile, relativePath: string): SourceFile | undefined {
    return this.find(`${file.path}/../${relativePath}`);
  }

  private add({ path, content }: SourceFile): SourceFile {
    const file = { path: checkedPath(path), content };
    const lowerCasePath = file.path.toLowerCase();
    if (!this.byPath.has(file.path)) this.byPath.set(file.path, file);
    if (!this.byLowerCasePath.has(lowerCasePath)) this.byLowerCasePath.set(lowerCasePath, file);
    return file;
  }
}

function indexByFolder(paths: readonly string[]): Map<string, string[]> {
  const index = new Map<string, string[]>();
  for (const path of paths) {
    for (let folder = path.toLowerCase(); folder !== '';) {
      folder = folderOf(folder);
      if (!index.get(folder)?.push(path)) index.set(folder, [path]);
    }
  }
  return index;
}
