import type { ReactNode } from 'react';
import { ApiError, type Schemas } from '../../api';
import { Checkbox, Field, FieldError, Grid, Input, Select } from '../../ui';
import { textOf } from '../../ui/form-data';
import type { Project } from './project-api';

const OPENINGS = { name: /^A project named /, path: /^The excludes /, url: /^The (?:address|host|URL) / };

/** Puts the errors that begin with no field's name beside their field. */
export function besideField(error: unknown): never {
  if (!(error instanceof ApiError)) throw error;
  const [field] = Object.entries(OPENINGS).find(([, opening]) => opening.test(error.message)) ?? [];
  throw field ? new FieldError(field, error.message) : error;
}

export function repositoryOf(form: FormData): Schemas['LinkRepositoryDto'] {
  const token = textOf(form, 'token').trim() || (form.has('forgetToken') ? null : undefined);
  return { url: textOf(form, 'url').trim(), branch: textOf(form, 'branch').trim() || null, token };
}

export function RepositoryFields({ project }: { project?: Project }): ReactNode {
  const repository = project?.repository;
  const branchHint = repository ? `${project.defaultRef} is scanned now. ` : '';
  return (
    <>
      <Field label="Repository URL">
        <Input
          name="url"
          type="url"
          required
          placeholder="https://git.example/acme/shop.git"
          defaultValue={repository?.url}
        />
      </Field>
      <Grid min={200}>
        <Field label="Branch" hint={`${branchHint}Empty for the default branch.`}>
          <Input name="branch" defaultValue={repository?.branch ?? ''} />
        </Field>
        <Field
          label="Access token"
          hint={
            repository?.hasToken
              ? 'Empty keeps the stored one, unless the URL names another repository.'
              : 'For a private repository. Never shown again.'
          }
        >
          <Input name="token" type="password" autoComplete="new-password" />
        </Field>
      </Grid>
      {repository?.hasToken && <Checkbox name="forgetToken" label="Remove the stored token" />}
    </>
  );
}

export function scheduleOf(form: FormData): Project['schedule'] {
  const schedule = textOf(form, 'schedule');
  return schedule === 'daily' || schedule === 'weekly' ? schedule : null;
}

export function ScheduleField({ schedule }: Pick<Project, 'schedule'>): ReactNode {
  return (
    <Field label="Scan again">
      <Select name="schedule" defaultValue={schedule ?? ''}>
        <option value="daily">Daily</option>
        <option value="weekly">Weekly</option>
        <option value="">Only on request</option>
      </Select>
    </Field>
  );
}
