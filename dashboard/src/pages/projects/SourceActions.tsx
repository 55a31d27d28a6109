import { FileUp, GitBranch } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button, ConfirmDialog, FormDialog, Row, useCan, type Edits } from '../../ui';
import { besideField, RepositoryFields, repositoryOf } from './ProjectFields';
import { changeProject, scanSaved, useShowCurrent, type Project } from './project-api';
import { UploadDialog } from './UploadDialog';

/** A new URL would lose the branch unless that is sent with it. */
const REPOSITORY_FIELDS = { branch: ['branch', 'url'], token: ['token', 'forgetToken'] };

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

export function RepositoryActions({ project }: { project: Project }): ReactNode {
  const { id, repository } = project;
  const showCurrent = useShowCurrent();
  const [dialog, setDialog] = useState<'link' | 'unlink' | null>(null);
  const close = (): void => setDialog(null);
  const title = repository ? 'Change the repository' : 'Link a repository';
  const link = (form: FormData, edits: Edits): Promise<Project> =>
    changeProject(id, { repository: edits.only(repositoryOf(form), REPOSITORY_FIELDS) }).then(scanSaved, besideField);
  if (!useCan('projects.write')) return null;
  return (
    <Row>
      <Button icon={GitBranch} onClick={() => setDialog('link')}>
        {title}
      </Button>
      {repository && <Button onClick={() => setDialog('unlink')}>Unlink</Button>}
      {dialog === 'link' && (
        <FormDialog wide title={title} submitLabel="Save and scan" onSubmit={link} onDone={showCurrent} onClose={close}>
          <RepositoryFields project={project} />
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
