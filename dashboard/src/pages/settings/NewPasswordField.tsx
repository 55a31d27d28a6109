import type { ReactNode } from 'react';
import { Field, Input } from '../../ui';

const MIN_LENGTH = 8;

export function NewPasswordField({
  name = 'password',
  label,
  hint = '',
  required,
}: {
  name?: string;
  label: string;
  hint?: string;
  required?: boolean;
}): ReactNode {
  return (
    <Field label={label} hint={`At least ${MIN_LENGTH} characters. ${hint}`}>
      <Input name={name} type="password" autoComplete="new-password" minLength={MIN_LENGTH} required={required} />
    </Field>
  );
}
