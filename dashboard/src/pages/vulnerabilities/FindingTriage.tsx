import type { ReactNode } from 'react';
import { api, unwrap, useAction } from '../../api';
import { Button, Field, Notice, Select, TriageDialog, type TriageDecision } from '../../ui';
import type { Finding } from './queries';

export function FindingTriage({ finding, onClose }: { finding: Finding; onClose: () => void }): ReactNode {
  const { id, projectId, projectName, ecosystem, triage } = finding;
  const takeBack = useAction(
    () => {
      const query = {
        projectId: triage?.projectId ?? undefined,
        package: triage?.package ?? undefined,
        ecosystem: triage?.ecosystem ?? undefined,
      };
      return unwrap(api.DELETE('/api/vulnerabilities/{id}/triage', { params: { path: { id }, query } }));
    },
    { success: 'Decision taken back', inlineError: true, onSuccess: onClose },
  );
  const save = (decision: TriageDecision, form: FormData): Promise<unknown> => {
    const scope = {
      ...(form.get('projects') === 'one' && { projectId }),
      ...(form.get('packages') === 'one' && { package: finding.package, ecosystem }),
    };
    return unwrap(
      api.PUT('/api/vulnerabilities/{id}/triage', { params: { path: { id } }, body: { ...decision, ...scope } }),
    );
  };
  return (
    <TriageDialog
      subject={
        <>
          <code>{id}</code> in <code>{finding.package}</code>
        </>
      }
      current={triage}
      onSubmit={save}
      onClose={onClose}
    >
      <Field
        label="Applies to"
        hint={
          triage?.projectId ? 'This project has its own decision, which goes before one for every project.' : undefined
        }
      >
        <Select name="projects" defaultValue={triage?.projectId === null ? 'all' : 'one'}>
          <option value="one">Only {projectName}</option>
          <option value="all">Every project, now and later</option>
        </Select>
      </Field>
      <Field
        label="Packages"
        hint={
          triage?.package ? 'This package has its own decision, which goes before one for every package.' : undefined
        }
      >
        <Select name="packages" defaultValue={triage?.package === null ? 'all' : 'one'}>
          <option value="one">Only {finding.package}</option>
          <option value="all">Every package that the advisory affects</option>
        </Select>
      </Field>
      {triage && (
        <div>
          <Button size="sm" busy={takeBack.isPending} onClick={() => takeBack.mutate()}>
            Take back the present decision
          </Button>
        </div>
      )}
      {takeBack.error && <Notice tone="danger">{takeBack.error.message}</Notice>}
    </TriageDialog>
  );
}
