import { useState } from 'react';
import { LIMITS } from '../../../../../src/core/model/limits';
import { baseName } from '../../../../../src/core/model/paths';
import { FieldError } from '../../../ui';
import { guessName } from './guess-name';
import type { SourceFile } from './pick-files';

/** `path` begins inside `folder`, which is empty for a file that was added alone. */
export interface AddedFile extends SourceFile {
  readonly folder: string;
}

/** Text that has been pasted. Its name is guessed until one is typed. */
export interface Draft {
  readonly content: string;
  readonly name?: string;
}

export interface Selection {
  readonly added: readonly AddedFile[];
  readonly draft?: Draft;
  readonly isReading?: boolean;
  /** Whether the paths of a sole folder begin with its name, once the user has said so. */
  readonly keepsFolder?: boolean;
}

export interface FileSelection extends Selection {
  /** The added files and the pasted text. */
  readonly all: readonly AddedFile[];
  /** The folder that all the files are from, if its name can be left out of their paths. */
  readonly soleFolder: string | undefined;
  readonly pathOf: (file: AddedFile) => string;
  readonly update: (change: (selection: Selection) => Partial<Selection>) => void;
  /** The files to send, with the pasted text. It throws if they are not ready. */
  readonly files: () => SourceFile[];
}

export const fullPathOf = ({ folder, path }: AddedFile): string => (folder ? `${folder}/${path}` : path);

export const draftFile = ({ content, name = guessName(content) }: Draft): AddedFile => ({
  folder: '',
  path: name.trim(),
  content,
});

/** A file takes the place of an earlier one of the same folder and path. */
export function withFiles(held: readonly AddedFile[], added: readonly AddedFile[]): AddedFile[] {
  const paths = new Set(added.map(fullPathOf));
  return [...held.filter((file) => !paths.has(fullPathOf(file))), ...added];
}

/** A policy that is added beside one folder is meant for that folder's root. */
function soleFolderOf(files: readonly AddedFile[]): string | undefined {
  const others = files.filter(({ folder, path }) => folder !== '' || baseName(path) !== '.service.yml');
  const [first, second] = new Set(others.map(({ folder }) => folder));
  const clashes = new Set(files.map(({ path }) => path)).size < files.length;
  return first && second === undefined && !clashes ? first : undefined;
}

/** The files of a `FilePicker`. Paths begin inside a sole folder, unless `storedPaths` begin with its name. */
export function useFileSelection(storedPaths: readonly string[] = []): FileSelection {
  const [selection, setSelection] = useState<Selection>({ added: [] });
  const { added, draft, isReading } = selection;
  const pasted = draft?.content.trim() ? [draftFile(draft)] : [];
  const all = withFiles(added, pasted);
  const soleFolder = soleFolderOf(all);
  const keepsFolder = selection.keepsFolder ?? storedPaths.some((path) => path.startsWith(`${soleFolder}/`));
  const pathOf = (file: AddedFile): string => (soleFolder && !keepsFolder ? file.path : fullPathOf(file));
  return {
    ...selection,
    all,
    soleFolder,
    keepsFolder,
    pathOf,
    update: (change) => setSelection((present) => ({ ...present, ...change(present) })),
    files() {
      if (isReading) throw new Error('The files are still being read. Try again in a moment.');
      if (pasted[0]?.path === '') throw new FieldError('pastedName', 'Name the pasted text, or discard it.');
      if (all.length > LIMITS.files) throw new Error(`That is more than ${LIMITS.files} files. Remove some.`);
      return all.map((file) => ({ path: pathOf(file), content: file.content }));
    },
  };
}
