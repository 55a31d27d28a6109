import { decodeText } from '../model/decode-text.js';
import { MAX_PATH_LENGTH } from '../model/file-tree.js';
import type { SkippedFile, SourceFile } from '../model/audit-request.js';
import { MEGABYTE } from '../model/units.js';
import { placeholdersFor, unauditedKindOf } from '../model/unaudited-files.js';
import { FILE_RULES } from './parse-manifest.js';
import { fileTrimmer, hasDirectives, START_BYTES, withinRequestLimits } from './trim-files.js';

const LFS_POINTER = 'version https://git-lfs.github.com/spec/';
const megabytes = (bytes: number): string => `${Math.round(bytes / MEGABYTE)} MB`;

/** Why something cannot be read; it completes "because …". */
export interface Obstacle {
  readonly reason: string;
}

type Opened<T> = T | Obstacle | Promise<T | Obstacle>;

interface FileEntry {
  readonly name: string;
  readonly read: () => Opened<Uint8Array>;
  /** Reads no more than the first bytes, where that is cheaper. */
  readonly readStart?: (length: number) => Opened<Uint8Array>;
  /** Entries with one id have the same content. */
  readonly id?: string;
}

/** An entry of a commit or of a folder on disk. It is opened only if it is worth reading. */
export type TreeEntry = { readonly name: string; readonly list: () => Opened<Iterable<TreeEntry>> } | FileEntry;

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

/** Gathers a tree's manifests and companions, and the names of the files that an audit only names. */
export async function collectFiles(
  root: Iterable<TreeEntry>,
  limits: TreeLimits,
  tooLarge: (cause: string) => Error,
): Promise<CollectedFiles> {
  const found: CollectedFiles = { files: [], skipped: [] };
  const skip = (path: string, { reason }: Obstacle): void => void found.skipped.push({ path, reason });
  const trim = fileTrimmer(FILE_RULES);
  const isOrdinarySource = ordinarySourceTest(limits);
  const unaudited = new Map<string, FileEntry>();
  let entries = 0;
  let textBytes = 0;

  /** Returns why the file cannot be used, if so. */
  const take = (path: string, bytes: Uint8Array): Obstacle | undefined => {
    if (bytes.length > limits.fileBytes) return oversized(limits);
    const file = { path, content: decodeText(bytes) };
    if (file.content.startsWith(LFS_POINTER)) return { reason: 'it is stored in Git LFS' };
    if (!FILE_RULES.keeps(file) && !unauditedKindOf(path)) return undefined;
    const trimmed = trim(file);
    textBytes += trimmed.content === file.content ? bytes.length : trimmed.content.length;
    if (textBytes > limits.textBytes) throw tooLarge(`its manifests exceed ${megabytes(limits.textBytes)}`);
    found.files.push(trimmed);
    return undefined;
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
      if (!isFolder && !inOutput && path.length <= MAX_PATH_LENGTH && unauditedKindOf(entry.name))
        unaudited.set(path, entry);
      if (isFolder ? !FILE_RULES.entersFolder(path) : !FILE_RULES.roleOf(path)) continue;
      const isOutput = inOutput || (isFolder && isOutputFolder(path));
      if (isOutput && !FILE_RULES.wantsOutput(path, isFolder)) continue;
      const mark = isFolder ? undefined : FILE_RULES.parserOf({ path })?.directive;
      if (!isFolder && mark !== undefined && (await isOrdinarySource(entry, mark))) continue;
      if (path.length > MAX_PATH_LENGTH) {
        skip(path.slice(0, MAX_PATH_LENGTH), { reason: 'its path is too long' });
        continue;
      }
      const opened = await (isFolder ? entry.list() : entry.read());
      let obstacle: Obstacle | undefined;
      if ('reason' in opened) obstacle = opened;
      else if (ArrayBuffer.isView(opened)) obstacle = take(path, opened);
      else await walk(`${path}/`, opened, isOutput);
      // A project is audited by itself if its build output cannot be read.
      if (obstacle && !isOutput) skip(path, obstacle);
    }
  };
  await walk('', root, false);

  // Where there is no manifest that they could lag behind, the SBOMs are what the tree declares.
  const hasManifest =
    found.skipped.length > 0 || found.files.some(({ path }) => FILE_RULES.roleOf(path) === 'manifest');
  for (const [path, entry] of hasManifest ? [] : unaudited) {
    if (unauditedKindOf(path) !== 'sbom') continue;
    unaudited.delete(path);
    const opened = await entry.read();
    const obstacle = 'reason' in opened ? opened : take(path, opened);
    if (obstacle) skip(path, obstacle);
  }
  found.files.push(...placeholdersFor([...unaudited.keys()], found.files.length));
  return { ...found, files: withinRequestLimits(found.files, FILE_RULES) };
}

/** Nearly every source file declares nothing, so one that cannot be read is taken to be among those. */
function ordinarySourceTest(limits: TreeLimits): (entry: FileEntry, mark: string) => Promise<boolean> {
  const byId = new Map<string, boolean>();
  const look = async ({ read, readStart = read }: FileEntry, mark: string): Promise<boolean> => {
    const start = await readStart(START_BYTES);
    if ('reason' in start) return true;
    const has = hasDirectives(start.subarray(0, START_BYTES), mark);
    if (has !== undefined) return !has;
    const whole = start.length > START_BYTES ? start : await read();
    return 'reason' in whole || whole.length > limits.fileBytes || !hasDirectives(whole, mark);
  };
  return async (entry, mark) => {
    if (entry.id === undefined) return look(entry, mark);
    const isOrdinary = byId.get(entry.id) ?? (await look(entry, mark));
    byId.set(entry.id, isOrdinary);
    return isOrdinary;
  };
}
