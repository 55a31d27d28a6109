import { useState, type ReactNode } from 'react';
import { Field, Input } from './Field';

/** The day in the browser's time zone, as a date input writes it. */
function dayOf(time: Date): string {
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** A date field for an expiry. Read its value with `expiryOf`. */
export function ExpiryField({ hint, initial }: { hint: string; initial?: string | null }): ReactNode {
  const [today] = useState(() => dayOf(new Date()));
  return (
    <Field label="Expires" hint={hint}>
      <Input
        type="date"
        name="expiresAt"
        min={today}
        max="9998-12-31"
        defaultValue={initial ? dayOf(new Date(initial)) : ''}
      />
    </Field>
  );
}

/** The end of the chosen day. */
export function expiryOf(form: FormData): string | undefined {
  const day = form.get('expiresAt');
  return typeof day === 'string' && day ? new Date(`${day}T23:59:59`).toISOString() : undefined;
}
