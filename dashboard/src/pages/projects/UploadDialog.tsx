import { FileText, FileUp, Undo2, X } from 'lucide-react';
import { useRef, useState, type ChangeEvent, type ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { decodeText } from '../../../../src/core/model/decode-text';
import { listSome } from '../../../../src/core/model/excerpt';
import { normalizePath } from '../../../../src/core/model/paths';
import { api, unwrap } from '../../api';
import { Badge, Button, FormDialog, Notice, plural, QueryState, Row, Stack } from '../../ui';
import { FilePicker } from '../audit/files/FilePicker';
import styles from '../audit/files/FilePicker.module.css';
import { useFileSelection } from '../audit/files/selection';
import { scanSaved, useStoredPaths, type Project } from './project-api';

/** By stored path, the file that replaces it, or null to remove it. */
type Changes = ReadonlyMap<string, File | null>;

interface ListProps {
  paths: readonly string[];
  /** The paths of the files that are being added. */
  added: ReadonlySet<string>;
  changes: Changes;
  onChange: (changes: Changes) => void;
}

function StoredFiles({ paths, added, changes, onChange }: ListProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const replacing = useRef('');
  // The list scrolls, so its badges may be out of view.
  const overwritten = paths.filter((path) => added.has(normalizePath(path)));
  const toggle = (path: string): void =>
    onChange(new Map(changes.has(path) ? [...changes].filter(([each]) => each !== path) : [...changes, [path, null]]));

  function replace({ target }: ChangeEvent<HTMLInputElement>): void {
    const file = target.files?.[0];
    if (file) onChange(new Map([...changes, [replacing.current, file]]));
    target.value = '';
  }

  return (
    <Stack gap={2}>
      {overwritten.length > 0 && <Notice tone="warning">This replaces the stored {listSome(overwritten)}.</Notice>}
      <Row spread>
        <span className="muted">{plural(paths.length, 'stored file')}</span>
        <Button size="sm" variant="ghost" onClick={() => onChange(new Map(paths.map((path) => [path, null])))}>
          Remove all stored files
        </Button>
      </Row>
      <input ref={input} hidden type="file" aria-label="Replacement" onChange={replace} />
      <ul className={styles.files} aria-label="Stored files">
        {paths.map((path) => {
          const isAdded = added.has(normalizePath(path));
          const isReplaced = isAdded || Boolean(changes.get(path));
          return (
            <li key={path}>
              <FileText />
              <span>
                <span className="mono">{path}</span> {isReplaced && <Badge tone="warning">Will be replaced</Badge>}
                {!isReplaced && changes.has(path) && <Badge tone="danger">Will be removed</Badge>}
              </span>
              <span className="nowrap">
                <Button
                  size="sm"
                  variant="ghost"
                  icon={FileUp}
                  aria-label={`Replace stored ${path}`}
                  title="Replace"
                  disabled={isAdded}
                  onClick={() => {
                    replacing.current = path;
                    input.current?.click();
                  }}
                />
                <Button
                  size="sm"
                  variant="ghost"
                  icon={changes.has(path) ? Undo2 : X}
                  aria-label={`${changes.has(path) ? 'Keep' : 'Remove'} stored ${path}`}
                  title={changes.has(path) ? 'Keep' : 'Remove'}
                  disabled={isAdded}
                  onClick={() => toggle(path)}
                />
              </span>
            </li>
          );
        })}
      </ul>
    </Stack>
  );
}

export function UploadDialog({ project, onClose }: { project: Project; onClose: () => void }): ReactNode {
  const stored = useStoredPaths(project);
  const selection = useFileSelection(stored.data);
  const [changes, setChanges] = useState<Changes>(new Map());
  const navigate = useNavigate();
  const added = new Set(selection.all.map((file) => normalizePath(selection.pathOf(file))));

  async function upload(): Promise<Project> {
    const manifests = selection.files();
    const remove = [...changes.keys()];
    for (const [path, file] of changes) {
      if (!file || added.has(normalizePath(path))) continue;
      manifests.push({ path, content: decodeText(new Uint8Array(await file.arrayBuffer())) });
    }
    if (manifests.length + remove.length === 0) throw new Error('Add at least one file.');
    const params = { path: { id: project.id } };
    return scanSaved(await unwrap(api.PATCH('/api/projects/{id}/manifest', { params, body: { manifests, remove } })));
  }

  return (
    <FormDialog
      wide
      title="Upload files"
      description={project.manifest && 'A file replaces the stored one of the same path. The other stored files stay.'}
      submitLabel="Upload and scan"
      onSubmit={upload}
      // Another tab, an earlier scan or a filter would hide the new report.
      onDone={() => {
        navigate({ search: '' }, { replace: true });
      }}
      onClose={onClose}
    >
      <FilePicker selection={selection} offersFolderName={project.manifest !== null} />
      {project.manifest && (
        <QueryState query={stored}>
          {(paths) => <StoredFiles paths={paths} added={added} changes={changes} onChange={setChanges} />}
        </QueryState>
      )}
    </FormDialog>
  );
}
