import { decodeText } from '../model/decode-text.js';
import { MAX_PATH_LENGTH } from '../model/file-tree.js';
import type { SkippedFile, SourceFile } from '../model/audit-request.js';
import { MEGABYTE } from '../model/units.js';
import { FILE_RULES } from './parse-manifest.js';

const LFS_POINTER = 'version https://git-lfs.github.com/spec/';
const megabytes = (bytes: number): string => `${Math.round(bytes / MEGABYTE)} MB`;

/** Why something cannot be read; it completes "because …". */
export interface Obstacle {
  readonly reason: string;
}

type Opened<T> = T | Obstacle | Promise<T | Obstacle>;

/** An entry of a commit or of a folder on disk. It is opened only if it is worth reading. */
export type TreeEntry =
  | { readonly name: string; readonly list: () => Opened<Iterable<TreeEntry>> }
  | { readonly name: string; readonly read: () => Opened<Uint8Array> };

export interface TreeLimits {
  readonly entries: number;
  readonly fileBytes: number;
  readonly textBytes: number;
}

export interface CollectedFiles {
  readonly files: SourceFile[];
  /** What may hold dependencies but was not read. */
  readonly skipped: SkippedFile[];
}

export function oversized({ fileBytes }: TreeLimits): Obstacle {
  return { reason: `it is larger than ${megabytes(fileBytes)}` };
}

/** Gathers a tree's manifests and companions. */
export async function collectFiles(
  root: Iterable<TreeEntry>,
  limits: TreeLimits,
  tooLarge: (cause: string) => Error,
): Promise<CollectedFiles> {
  const found: CollectedFiles = { files: [], skipped: [] };
  const skip = (path: string, { reason }: Obstacle): void => void found.skipped.push({ path, reason });
  let entries = 0;
  let textBytes = 0;

  const take = (path: string, bytes: Uint8Array): void => {
    if (bytes.length > limits.fileBytes) return skip(path, oversized(limits));
    const file = { path, content: decodeText(bytes) };
    if (file.content.startsWith(LFS_POINTER)) return skip(path, { reason: 'it is stored in Git LFS' });
    if (!FILE_RULES.keeps(file)) return;
    textBytes += bytes.length;
    if (textBytes > limits.textBytes) throw tooLarge(`its manifests exceed ${megabytes(limits.textBytes)}`);
    found.files.push(file);
  };
  // In git, one tree can stand at many paths, so the pack's size does not bound this walk.
  const walk = async (prefix: string, folder: Iterable<TreeEntry>, inOutput: boolean): Promise<void> => {
    const listed: TreeEntry[] = [];
    for (const entry of folder) {
      if (++entries > limits.entries) throw tooLarge(`it has more than ${limits.entries} files and folders`);
      listed.push(entry);
    }
    const files = listed.filter((entry) => 'read' in entry).map(({ name }) => prefix + name);
    const isOutputFolder = FILE_RULES.outputFolderTest(files);
    for (const entry of listed) {
      const path = prefix + entry.name;
      const isFolder = 'list' in entry;
      if (isFolder ? !FILE_RULES.entersFolder(path) : !FILE_RULES.roleOf(path)) continue;
      const isOutput = inOutput || (isFolder && isOutputFolder(path));
      if (isOutput && !FILE_RULES.wantsOutput(path, isFolder)) continue;
      if (path.length > MAX_PATH_LENGTH) {
        skip(path.slice(0, MAX_PATH_LENGTH), { reason: 'its path is too long' });
        continue;
      }
      const opened = await (isFolder ? entry.list() : entry.read());
      if ('reason' in opened) skip(path, opened);
      else if (ArrayBuffer.isView(opened)) take(path, opened);
      else await walk(`${path}/`, opened, isOutput);
    }
  };
  await walk('', root, false);
  return found;
}
