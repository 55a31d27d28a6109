import type { ReactNode } from 'react';
import { WHOLE_ORGANIZATION_SCOPES } from '../../../../src/platform/access/scopes';
import { api, unwrap, useIdentity, type Schemas, type Scope } from '../../api';
import { Checkbox, CheckboxGroup, Field, FieldError, FormDialog, Grid, Input } from '../../ui';
import { ExpiryField, expiryOf } from '../../ui/ExpiryField';
import { choicesOf, textOf } from '../../ui/form-data';
import { NarrowingField, selectedIdsOf } from './NarrowingField';

const SCOPE_HINTS: Record<Scope, string> = {
  'audit.run': 'Audits, SBOMs and package look-ups',
  'projects.read': 'Read projects, scans and vulnerabilities',
  'projects.scan': 'Create, upload and scan: what a pipeline needs',
  'projects.write': 'Change and delete projects, and triage',
  'webhooks.manage': 'Create, change, test and delete webhooks',
  'pentest.read': 'Read pentest runs',
  'pentest.run': 'Start pentests',
  'pentest.admin': 'Read pentest metrics and alerts',
  'metrics.read': 'Read Prometheus metrics',
  'org.admin': 'Manage keys and members, read the audit log',
};

type CreatedKey = Schemas['CreatedApiKeyDto'];

export function revokeKey({ id }: { id: string }): Promise<unknown> {
  return unwrap(api.DELETE('/api/api-keys/{id}', { params: { path: { id } } }));
}

async function createKey(form: FormData): Promise<CreatedKey> {
  const scopes = choicesOf<Scope>(form, 'scopes');
  if (scopes.length === 0) throw new FieldError('scopes', 'Choose at least one scope.');
  const [projectIds, targetIds] = [selectedIdsOf(form, 'projects'), selectedIdsOf(form, 'targets')];
  const unusable = scopes.filter((scope) => WHOLE_ORGANIZATION_SCOPES.includes(scope));
  if ((projectIds || targetIds) && unusable.length > 0) {
    throw new FieldError(
      'scopes',
      `Untick ${unusable.join(' and ')}, which only a key for all projects and targets can use.`,
    );
  }
  const body = { name: textOf(form, 'name'), scopes, expiresAt: expiryOf(form), projectIds, targetIds };
  const create = (): Promise<CreatedKey> => unwrap(api.POST('/api/api-keys', { body }));
  const created = await create();
  if (created.key) return created;
  // The only answer that held the key was lost, so nobody can use it.
  await revokeKey(created);
  return create();
}

export function CreateKeyDialog(props: { onClose: () => void; onDone: (key: CreatedKey) => void }): ReactNode {
  const { scopes } = useIdentity();
  return (
    <FormDialog wide title="New API key" submitLabel="Create key" onSubmit={createKey} undo={revokeKey} {...props}>
      <Grid min={260}>
        <Field label="Name" hint="Say where it is used.">
          <Input name="name" required maxLength={200} placeholder="Release pipeline" autoComplete="off" />
        </Field>
        <ExpiryField hint="Leave empty for no end." />
      </Grid>
      <CheckboxGroup legend="Scopes">
        <Grid min={260} gap={3}>
          {scopes.map((scope) => (
            <Checkbox key={scope} name="scopes" value={scope} label={<code>{scope}</code>} hint={SCOPE_HINTS[scope]} />
          ))}
        </Grid>
      </CheckboxGroup>
      <Grid min={260}>
        <NarrowingField kind="projects" />
        <NarrowingField kind="targets" />
      </Grid>
    </FormDialog>
  );
}
