import { useState, type ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { api, unwrap, useAction } from '../../api';
import { Button, Card, ConfirmDialog, Facts, Field, Grid, Input, Notice, plural, Row, Stack, Time } from '../../ui';
import { textOf } from '../../ui/form-data';
import { AuditOptions, optionsOf } from '../audit/AuditOptions';
import { ExcludeSettings } from './ExcludeSettings';
import { changeProject, type Project } from './project-api';
import { ScheduleField, scheduleOf } from './ProjectFields';
import { RepositoryActions } from './SourceActions';

function General({ project }: { project: Project }): ReactNode {
  const save = useAction(
    (form: FormData) => {
      const { targetFramework = null, licensePolicy = null } = optionsOf(form);
      const ref = textOf(form, 'defaultRef').trim();
      // Sending an unchanged ref would pin one that follows the repository.
      const defaultRef = ref === project.defaultRef ? undefined : ref || null;
      return changeProject(project.id, {
        name: textOf(form, 'name').trim(),
        schedule: scheduleOf(form),
        defaultRef,
        targetFramework,
        licensePolicy,
      });
    },
    { success: 'Settings saved', inlineError: true },
  );
  return (
    <Card title="General" description="Changes apply from the next scan.">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          save.mutate(new FormData(event.currentTarget));
        }}
      >
        <Stack>
          <Grid min={220}>
            <Field label="Project name">
              <Input name="name" required defaultValue={project.name} />
            </Field>
            <Field label="Default ref" hint="Only its scans change the findings.">
              <Input key={project.defaultRef} name="defaultRef" defaultValue={project.defaultRef} />
            </Field>
            <ScheduleField schedule={project.schedule} />
          </Grid>
          <AuditOptions targetFramework={project.targetFramework} licensePolicy={project.licensePolicy} />
          {save.error && <Notice tone="danger">{save.error.message}</Notice>}
          <Row>
            <Button type="submit" variant="primary" busy={save.isPending}>
              Save settings
            </Button>
          </Row>
        </Stack>
      </form>
    </Card>
  );
}

export function ProjectSettings({ project }: { project: Project }): ReactNode {
  const { id, name, repository, manifest } = project;
  const navigate = useNavigate();
  const [deleting, setDeleting] = useState(false);
  return (
    <Stack>
      <General project={project} />
      <ExcludeSettings project={project} />
      <Card
        title="Source"
        description="A linked repository is scanned in preference to uploaded files."
        actions={<RepositoryActions project={project} />}
      >
        <Facts
          items={{
            Repository: repository?.url ?? 'None',
            Branch: repository && (repository.branch ?? 'Its default branch'),
            Token: repository && (repository.hasToken ? 'Stored' : 'None'),
            Upload: manifest ? (
              <>
                {plural(manifest.fileCount, 'file')}, <Time value={manifest.uploadedAt} />
              </>
            ) : (
              'None'
            ),
          }}
        />
      </Card>
      <Card>
        <Row spread>
          <span>Deleting the project removes its scans and findings for good.</span>
          <Button variant="danger" onClick={() => setDeleting(true)}>
            Delete project
          </Button>
        </Row>
      </Card>
      {deleting && (
        <ConfirmDialog
          title={`Delete ${name}?`}
          description="Its scans and findings go with it. This cannot be undone."
          submitLabel="Delete"
          success="Project deleted"
          refresh={false}
          onSubmit={() => unwrap(api.DELETE('/api/projects/{id}', { params: { path: { id } } }))}
          onDone={() => void navigate('/projects')}
          onClose={() => setDeleting(false)}
        />
      )}
    </Stack>
  );
}
