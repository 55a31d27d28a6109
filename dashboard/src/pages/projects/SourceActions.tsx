import { FileUp, GitBranch } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api, unwrap } from '../../api';
import { Button, ConfirmDialog, FormDialog, Row, useCan } from '../../ui';
import { FilePicker } from '../audit/files/FilePicker';
import type { SourceFile } from '../audit/files/pick-files';
import { manifestOf, RepositoryFields, repositoryOf } from './ProjectFields';
import { changeProject, scanSaved, type Project } from './project-api';

function UploadDialog({ project: { id, manifest }, onClose }: { project: Project; onClose: () => void }): ReactNode {
  const [files, setFiles] = useState<SourceFile[]>([]);
  const upload = async (): Promise<Project> =>
    scanSaved(
      await unwrap(api.PUT('/api/projects/{id}/manifest', { params: { path: { id } }, body: manifestOf(files) })),
    );
  return (
    <FormDialog
      wide
      title="Upload files"
      description={manifest && 'They replace all the stored files, a .service.yml included.'}
      submitLabel="Upload and scan"
      onSubmit={upload}
      onClose={onClose}
    >
      <FilePicker files={files} onChange={setFiles} />
    </FormDialog>
  );
}

/** A linked repository is scanned in preference to an upload, so no upload is offered beside one. */
export function UploadButton({ project }: { project: Project }): ReactNode {
  const [open, setOpen] = useState(false);
  if (!useCan('projects.scan') || project.repository) return null;
  return (
    <>
      <Button icon={FileUp} onClick={() => setOpen(true)}>
        Upload files
      </Button>
      {open && <UploadDialog project={project} onClose={() => setOpen(false)} />}
    </>
  );
}

export function RepositoryActions({ project: { id, repository } }: { project: Project }): ReactNode {
  const [dialog, setDialog] = useState<'link' | 'unlink' | null>(null);
  const close = (): void => setDialog(null);
  const title = repository ? 'Change the repository' : 'Link a repository';
  if (!useCan('projects.write')) return null;
  return (
    <Row>
      <Button icon={GitBranch} onClick={() => setDialog('link')}>
        {title}
      </Button>
      {repository && <Button onClick={() => setDialog('unlink')}>Unlink</Button>}
      {dialog === 'link' && (
        <FormDialog
          wide
          title={title}
          submitLabel="Save and scan"
          onSubmit={async (form) => scanSaved(await changeProject(id, { repository: repositoryOf(form) }))}
          onClose={close}
        >
          <RepositoryFields repository={repository} />
        </FormDialog>
      )}
      {dialog === 'unlink' && (
        <ConfirmDialog
          title="Unlink the repository?"
          description="Its token is deleted. Scans and findings stay."
          submitLabel="Unlink"
          success="Repository unlinked"
          onSubmit={() => changeProject(id, { repository: null })}
          onClose={close}
        />
      )}
    </Row>
  );
}
