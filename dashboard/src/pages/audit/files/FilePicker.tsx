import { ClipboardPaste, FileText, FileUp, FolderOpen, X } from 'lucide-react';
import {
  useEffect,
  useRef,
  useState,
  type ChangeEvent,
  type ClipboardEvent,
  type DragEvent,
  type ReactNode,
} from 'react';
import { listSome } from '../../../../../src/core/model/excerpt';
import { Button, Checkbox, Notice, plural, Row, Stack } from '../../../ui';
import styles from './FilePicker.module.css';
import { PasteForm } from './PasteForm';
import { filesChosen, filesDropped, readFiles, splitFolder, type PickedFile } from './pick-files';
import { draftFile, fullPathOf, withFiles, type AddedFile, type FileSelection } from './selection';

interface Props {
  selection: FileSelection;
  /** Lets the user choose whether the paths begin with a sole folder's name. */
  offersFolderName?: boolean;
}

/** Files that were added, and the earlier files of the same paths that they replaced. */
interface Clash {
  readonly batch: readonly AddedFile[];
  readonly replaced: readonly AddedFile[];
}

/** Puts the replaced files back, and moves the newer ones to a folder of their own. */
function keepingBoth(added: readonly AddedFile[], { batch, replaced }: Clash): AddedFile[] {
  const taken = new Set(added.map(({ folder }) => folder));
  const unusedFolder = (name: string, number = 2): string =>
    taken.has(`${name}-${number}`) ? unusedFolder(name, number + 1) : `${name}-${number}`;
  const moved = new Set(batch);
  const apart = added.map((file) =>
    moved.has(file) ? { ...file, folder: unusedFolder(file.folder || 'files') } : file,
  );
  return withFiles(apart, replaced);
}

export function FilePicker({ selection, offersFolderName }: Props): ReactNode {
  const { added, draft, isReading, soleFolder, keepsFolder, pathOf, update } = selection;
  const fileInput = useRef<HTMLInputElement>(null);
  const folderInput = useRef<HTMLInputElement>(null);
  const [hovered, setHovered] = useState(false);
  const [clash, setClash] = useState<Clash>();
  const [error, setError] = useState('');

  // The form drops its last error when a control changes, and a drop or a button changes none.
  const hasDraft = draft !== undefined;
  useEffect(() => void fileInput.current?.dispatchEvent(new Event('change', { bubbles: true })), [added, hasDraft]);

  function change(files: (held: readonly AddedFile[]) => AddedFile[]): void {
    setError('');
    setClash(undefined);
    update((present) => ({ added: files(present.added) }));
  }

  function add(batch: readonly AddedFile[]): void {
    change((held) => withFiles(held, batch));
    const contents = new Map(batch.map((file) => [fullPathOf(file), file.content]));
    const replaced = added.filter((file) => contents.has(fullPathOf(file)));
    if (replaced.some((file) => contents.get(fullPathOf(file)) !== file.content)) setClash({ batch, replaced });
  }

  async function read(picking: PickedFile[] | Promise<PickedFile[]>): Promise<void> {
    const picked = await picking;
    const folder = picked[0]?.folder;
    add((await readFiles(picked)).map((file) => ({ ...file, ...(folder ? { folder } : splitFolder(file.path)) })));
  }

  function take(picking: PickedFile[] | Promise<PickedFile[]>): void {
    setError('');
    update(() => ({ isReading: true }));
    read(picking)
      .finally(() => update(() => ({ isReading: false })))
      .catch((failure: unknown) =>
        setError(failure instanceof Error ? failure.message : 'The files could not be read.'),
      );
  }

  function choose({ target }: ChangeEvent<HTMLInputElement>): void {
    if (!target.files?.length) return;
    take(filesChosen([...target.files]));
    target.value = '';
  }

  function hover(event: DragEvent): void {
    event.preventDefault();
    setHovered(event.type === 'dragover');
    if (event.type === 'drop') take(filesDropped(event.dataTransfer));
  }

  const startDraft = (content: string): void => update(() => ({ draft: { content } }));

  function paste({ clipboardData }: ClipboardEvent): void {
    if (clipboardData.files.length > 0) take(filesDropped(clipboardData));
    else startDraft(clipboardData.getData('text/plain'));
  }

  return (
    <Stack gap={3}>
      {draft === undefined ? (
        <div
          className={styles.zone}
          role="group"
          aria-label="Add files"
          tabIndex={-1}
          data-hovered={hovered || undefined}
          onDragOver={hover}
          onDragLeave={hover}
          onDrop={hover}
          onPaste={paste}
        >
          <strong role="status">{isReading ? 'Reading the files…' : 'Drop files or a whole folder here'}</strong>
          <p className="muted small">
            An npm, Yarn, pnpm or Bun lockfile with its package.json; a .NET project with its props and lock files; or
            an SBOM. Add a .service.yml to check its policy.
          </p>
          <Row>
            <Button icon={FileUp} onClick={() => fileInput.current?.click()}>
              Choose files
            </Button>
            <Button icon={FolderOpen} onClick={() => folderInput.current?.click()}>
              Choose a folder
            </Button>
            <Button icon={ClipboardPaste} onClick={() => startDraft('')}>
              Paste text
            </Button>
          </Row>
        </div>
      ) : (
        <PasteForm
          draft={draft}
          replaces={added.some((file) => fullPathOf(file) === draftFile(draft).path)}
          onChange={(changed) => update(() => ({ draft: changed }))}
          onAdd={() => {
            add([draftFile(draft)]);
            update(() => ({ draft: undefined }));
          }}
        />
      )}
      <input ref={fileInput} hidden type="file" multiple aria-label="Manifest files" onChange={choose} />
      <input
        ref={folderInput}
        hidden
        type="file"
        aria-label="Project folder"
        {...{ webkitdirectory: '' }}
        onChange={choose}
      />
      {clash && (
        <Notice
          tone="warning"
          action={
            <Button size="sm" onClick={() => change((held) => keepingBoth(held, clash))}>
              Keep both
            </Button>
          }
        >
          This replaced what you had added as {listSome(clash.replaced.map(pathOf))}.
        </Notice>
      )}
      {error && <Notice tone="danger">{error}</Notice>}
      {added.length > 0 && (
        <>
          <Row spread>
            <span className="muted">{plural(added.length, 'file')}</span>
            <Button size="sm" variant="ghost" onClick={() => change(() => [])}>
              Remove all
            </Button>
          </Row>
          <ul className={styles.files} aria-label="Added files">
            {added.map((file) => (
              <li key={fullPathOf(file)}>
                <FileText />
                <span className="mono">{pathOf(file)}</span>
                <Button
                  size="sm"
                  variant="ghost"
                  icon={X}
                  aria-label={`Remove ${pathOf(file)}`}
                  onClick={() => change((held) => held.filter((each) => each !== file))}
                />
              </li>
            ))}
          </ul>
          {offersFolderName && soleFolder && (
            <Checkbox
              label={`Begin the paths with ${soleFolder}/`}
              checked={keepsFolder}
              onChange={({ target: { checked } }) => update(() => ({ keepsFolder: checked }))}
            />
          )}
        </>
      )}
    </Stack>
  );
}
