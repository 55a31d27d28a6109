import type { SourceFile } from './audit-request.js';
import { Failure } from './errors.js';
import { LIMITS } from './limits.js';
import { repairText } from './decode-text.js';
import { normalizePath } from './paths.js';

export { baseName, folderOf, normalizePath } from './paths.js';

/** Every report repeats its file's path. */
export const MAX_PATH_LENGTH = 1024;

function checkedPath(path: string): string {
  if (path.length > MAX_PATH_LENGTH) {
    throw new Failure('invalid', `A file's path is longer than ${MAX_PATH_LENGTH} characters.`);
  }
  const normalized = normalizePath(path.trim());
  if (normalized === '') throw new Failure('invalid', 'A file has no name.');
  return normalized;
}

/** The files of one request, found by paths with either slash and in any letter case. */
export class FileTree {
  /** Normalised and distinct, in the order given. */
  readonly manifestPaths: readonly string[];
  private readonly byPath = new Map<string, SourceFile>();
  private readonly byLowerCasePath = new Map<string, SourceFile>();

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

  /** The first, which in most requests is the only one. */
  get manifest(): SourceFile {
    return this.get(this.manifestPaths[0] ?? '');
  }

  get(path: string): SourceFile {
    const file = this.find(path);
    if (!file) throw new RangeError(`The tree has no file ${path}.`);
    return file;
  }

  /** Whether a file holds nothing but white space. Unlike `get`, it never fails on the encoding. */
  isBlank(path: string): boolean {
    const content = this.byPath.get(path)?.content;
    return content !== undefined && !/\S/.test(content);
  }

  /** Keeps a file that is known to be broken from being found as a companion. */
  forget(path: string): void {
    this.byPath.delete(path);
    if (this.byLowerCasePath.get(path.toLowerCase())?.path === path) this.byLowerCasePath.delete(path.toLowerCase());
  }

  get paths(): readonly string[] {
    return [...this.byPath.keys()];
  }

  /** An exact spelling wins over one in another case. A companion is decoded only when it is asked for. */
  find(path: string): SourceFile | undefined {
    const wanted = normalizePath(path);
    const file = this.byPath.get(wanted) ?? this.byLowerCasePath.get(wanted.toLowerCase());
    return file && readable(file);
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

function readable(file: SourceFile): SourceFile {
  return { path: file.path, content: repairText(file) };
}
