import type { ReactNode } from 'react';
import { api, unwrap, useIdentity, type Schemas } from '../../api';
import { rereadSession } from '../../api/query-client';
import { beside, Checkbox, CheckboxGroup, Field, FormDialog, Input, sentenceCase, type Edits } from '../../ui';
import { textOf } from '../../ui/form-data';
import { NewPasswordField } from './NewPasswordField';

type Member = Schemas['MemberDto'];

const ROLE_HINTS: Record<Member['role'], string> = {
  viewer: 'Reads projects, vulnerabilities and pentests.',
  member: 'Also scans, triages, runs pentests and manages webhooks.',
  owner: 'Also manages keys and members, and reads the audit log.',
};

export function removeMember({ id }: Member): Promise<unknown> {
  return unwrap(api.DELETE('/api/members/{id}', { params: { path: { id } } }));
}

/** Adds a member, or changes the one given. */
export function MemberDialog({ member, onClose }: { member?: Member; onClose: () => void }): ReactNode {
  const { user } = useIdentity();
  const isSelf = member?.id === user?.id;
  const othersAdministrator = member?.instanceAdmin && !isSelf;

  function save(form: FormData, edits: Edits): Promise<Member> {
    const role = textOf(form, 'role') as Member['role'];
    const body = { email: textOf(form, 'email'), role, password: textOf(form, 'password') };
    if (!member) return unwrap(api.POST('/api/members', { body })).catch(beside('email', 409));
    const saved = unwrap(
      api.PATCH('/api/members/{id}', {
        params: { path: { id: member.id } },
        body: edits.only({ ...body, password: body.password || undefined }),
      }),
    );
    // The conflict is a taken email or the last owner's role.
    return edits.has('email') && edits.has('role')
      ? saved
      : saved.catch(beside(edits.has('role') ? 'role' : 'email', 409));
  }

  return (
    <FormDialog
      title={member ? 'Edit member' : 'New member'}
      submitLabel={member ? 'Save' : 'Add'}
      success={member ? 'Member saved' : 'Member added'}
      onSubmit={save}
      undo={member ? undefined : removeMember}
      onDone={() => {
        rereadSession();
      }}
      onClose={onClose}
    >
      <Field label="Email">
        <Input
          name="email"
          inputMode="email"
          required
          autoComplete="off"
          defaultValue={member?.email}
          readOnly={othersAdministrator}
        />
      </Field>
      <CheckboxGroup legend="Role">
        {Object.entries(ROLE_HINTS).map(([role, hint]) => (
          <Checkbox
            key={role}
            type="radio"
            name="role"
            value={role}
            label={sentenceCase(role)}
            hint={hint}
            defaultChecked={role === (member?.role ?? 'viewer')}
          />
        ))}
      </CheckboxGroup>
      {!member && <NewPasswordField label="First password" hint="No email is sent, so pass it on yourself." required />}
      {member && !isSelf && !othersAdministrator && (
        <NewPasswordField label="New password" hint="It signs them out. Leave empty to keep theirs." />
      )}
    </FormDialog>
  );
}
