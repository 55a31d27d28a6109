import type { ReactNode } from 'react';
import { api, unwrap, useIdentity, type Schemas, type Scope } from '../../api';
import { Checkbox, CheckboxGroup, Field, FormDialog, Grid, Input } from '../../ui';
import { ExpiryField, expiryOf } from '../../ui/ExpiryField';
import { choicesOf, textOf } from '../../ui/form-data';
import { NarrowingField, selectedIdsOf } from './NarrowingField';

const SCOPE_HINTS: Record<Scope, string> = {
  'audit.run': 'Audits, SBOMs and package look-ups',
  'projects.read': 'Read projects, scans and vulnerabilities',
  'projects.scan': 'Create, upload and scan: what a pipeline needs',
  'projects.write': 'Change and delete projects, and triage',
  'webhooks.manage': 'Create, test and delete webhooks',
  'pentest.read': 'Read pentest runs',
  'pentest.run': 'Start pentests',
  'pentest.admin': 'Read pentest metrics and alerts',
  'metrics.read': 'Read Prometheus metrics',
  'org.admin': 'Manage keys and members, read the audit log',
};

type CreatedKey = Schemas['CreatedApiKeyDto'];

async function createKey(form: FormData): Promise<CreatedKey> {
  const scopes = choicesOf<Scope>(form, 'scopes');
  if (scopes.length === 0) throw new Error('Choose at least one scope.');
  const narrowing = { projectIds: selectedIdsOf(form, 'projects'), targetIds: selectedIdsOf(form, 'targets') };
  return unwrap(
    api.POST('/api/api-keys', {
      body: { name: textOf(form, 'name'), scopes, expiresAt: expiryOf(form), ...narrowing },
    }),
  );
}

export function CreateKeyDialog(props: { onClose: () => void; onDone: (key: CreatedKey) => void }): ReactNode {
  const { scopes } = useIdentity();
  return (
    <FormDialog wide title="New API key" submitLabel="Create key" onSubmit={createKey} {...props}>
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
