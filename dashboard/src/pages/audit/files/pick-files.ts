import { fileTrimmer, hasDirectives, START_BYTES, withinRequestLimits } from '../../../../../src/core/audit/trim-files';
import { decodeText } from '../../../../../src/core/model/decode-text';
import { LIMITS } from '../../../../../src/core/model/limits';
import { placeholdersFor, unauditedKindOf } from '../../../../../src/core/model/unaudited-files';
import type { Schemas } from '../../../api';
import { FILE_RULES } from '../../../definitions';

/** A folder may hold thousands of source files, and a browser is slow to open them one by one. */
const READ_AT_ONCE = 64;

export type SourceFile = Schemas['SourceFileDto'];

export interface PickedFile {
  readonly path: string;
  readonly file: File;
  /** The one folder that was picked, in which `path` begins. */
  readonly folder?: string;
  /** It was found in a folder, and is of a kind that an audit of a folder only names. */
  readonly isUnaudited?: boolean;
}

const isUnaudited = (path: string): boolean => unauditedKindOf(path) !== undefined && !FILE_RULES.isInstalled(path);

/** Parts the first folder from a path. The folder is empty if there is none. */
export function splitFolder(fullPath: string): { folder: string; path: string } {
  const slash = fullPath.indexOf('/');
  return { folder: fullPath.slice(0, Math.max(0, slash)), path: fullPath.slice(slash + 1) };
}

/** What a file input holds. Of a folder, only manifests and their companions count, by paths from that folder. */
export function filesChosen(files: readonly File[]): PickedFile[] {
  const isBuilt = FILE_RULES.buildOutputTest(files.map((file) => file.webkitRelativePath));
  return files.flatMap((file) => {
    if (file.webkitRelativePath === '') return [{ path: file.name, file }];
    const { folder, path } = splitFolder(file.webkitRelativePath);
    const picked = { folder, path, file, ...(isUnaudited(path) && { isUnaudited: true }) };
    return (picked.isUnaudited ?? FILE_RULES.roleOf(path)) && !isBuilt(file.webkitRelativePath) ? [picked] : [];
  });
}

/** Call this during the event: the browser empties the transfer afterwards. */
export async function filesDropped({ items, files }: DataTransfer): Promise<PickedFile[]> {
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some(isFolder)) return filesChosen([...files]);
  const found = entries.map(async (entry) =>
    isFolder(entry) ? walk(entry, entries.length === 1 ? '' : `${entry.name}/`) : [await open(entry, entry.name)],
  );
  const picked = (await Promise.all(found)).flat();
  const isBuilt = FILE_RULES.buildOutputTest(picked.map(({ path }) => path));
  const folder = entries.length === 1 ? entries[0]?.name : undefined;
  return picked.filter(({ path }) => !isBuilt(path)).map((each) => ({ ...each, folder }));
}

function isFolder(entry: FileSystemEntry): entry is FileSystemDirectoryEntry {
  return entry.isDirectory;
}

async function open(entry: FileSystemEntry, path: string): Promise<PickedFile> {
  const file = await new Promise<File>((resolve, reject) => {
    (entry as FileSystemFileEntry).file(resolve, reject);
  });
  return { path, file };
}

async function walk(folder: FileSystemDirectoryEntry, prefix: string): Promise<PickedFile[]> {
  const reader = folder.createReader();
  const found: PickedFile[] = [];
  // A reader hands a large folder over in batches, and ends with an empty one.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => {
      reader.readEntries(resolve, reject);
    });
    if (batch.length === 0) return found;
    for (const entry of batch) {
      const path = prefix + entry.name;
      if (isFolder(entry)) found.push(...(FILE_RULES.entersFolder(path) ? await walk(entry, `${path}/`) : []));
      else if (FILE_RULES.roleOf(path)) found.push(await open(entry, path));
      else if (isUnaudited(path)) found.push({ ...(await open(entry, path)), isUnaudited: true });
    }
  }
}

/** As in a folder scan, a folder's SBOMs are read only if it has no manifest. */
export async function readFiles(candidates: readonly PickedFile[]): Promise<SourceFile[]> {
  const read = await readContents(candidates.filter((each) => !each.isUnaudited));
  // Only its content tells whether a source file is a manifest.
  const hasManifest = read.some(({ path }) => FILE_RULES.roleOf(path) === 'manifest');
  const unaudited = candidates.filter((each) => each.isUnaudited);
  const isRead = ({ path }: PickedFile): boolean => !hasManifest && unauditedKindOf(path) === 'sbom';
  read.push(...(await readContents(unaudited.filter(isRead))));
  if (read.length === 0) throw new Error('No npm or .NET manifest was found there.');
  const named = unaudited.filter((each) => !isRead(each)).map(({ path }) => path);
  return [...read, ...placeholdersFor(named, read.length)];
}

/** Decodes UTF-8 and UTF-16. A file that the service would refuse for its size is not read at all. */
async function readContents(candidates: readonly PickedFile[]): Promise<SourceFile[]> {
  const tooLarge = new Error(`The files are larger than ${LIMITS.manifestBodyBytes / 2 ** 20} MB together.`);
  const trim = fileTrimmer(FILE_RULES);
  const read: SourceFile[] = [];
  let length = 0;
  for (let at = 0; at < candidates.length; at += READ_AT_ONCE) {
    const batch = candidates.slice(at, at + READ_AT_ONCE);
    const ordinary = await Promise.all(batch.map(isOrdinarySource));
    for (const each of batch.filter((_, index) => !ordinary[index])) {
      if (each.file.size > LIMITS.manifestBodyBytes) throw tooLarge;
      const whole = await decode(each);
      if (FILE_RULES.parserOf(each) && !FILE_RULES.keeps(whole)) continue;
      const file = trim(whole);
      read.push(file);
      length += file.content.length;
      // Assets files that do not fit are left out below, so only a multiple of the limit stops the reading.
      if (length > 4 * LIMITS.manifestBodyBytes) throw tooLarge;
    }
  }
  const picked = withinRequestLimits(read, FILE_RULES);
  if (picked.length > LIMITS.files)
    throw new Error(`That is more than ${LIMITS.files} files. Choose a smaller folder.`);
  if (picked.reduce((sum, { content }) => sum + content.length, 0) > LIMITS.manifestBodyBytes) throw tooLarge;
  const twice = picked.find(({ path }, index) => picked.findIndex((other) => other.path === path) < index);
  if (twice) throw new Error(`Two files are named ${twice.path}. Add the folder that holds both instead.`);
  return picked;
}

/** As in a folder scan, a source file that cannot be read is taken to declare nothing. */
async function isOrdinarySource({ path, file }: PickedFile): Promise<boolean> {
  const mark = FILE_RULES.parserOf({ path })?.directive;
  if (mark === undefined) return false;
  const start = await file
    .slice(0, START_BYTES)
    .arrayBuffer()
    .catch(() => new ArrayBuffer(0));
  return !(hasDirectives(new Uint8Array(start), mark) ?? file.size <= LIMITS.manifestBodyBytes);
}

async function decode({ path, file }: PickedFile): Promise<SourceFile> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  return { path, content: decodeText(bytes) };
}
