import { useState, type ReactNode } from 'react';
import { Field, Input } from './Field';
import { textOf } from './form-data';
import { Time } from './Time';

/** The day in UTC, as a date input writes it. */
const dayOf = (time: Date): string => time.toISOString().slice(0, 10);

/** A date field for an expiry, where `initial` is the stored one. Read its value with `expiryOf`. */
export function ExpiryField({ hint, initial }: { hint: string; initial?: string | null }): ReactNode {
  const [today] = useState(() => dayOf(new Date()));
  const end = initial ? (
    <>
      Unless you change the day, it ends on <Time value={initial} format="expiry" />.
    </>
  ) : (
    'Days end at midnight UTC.'
  );
  return (
    <Field
      label="Expires"
      hint={
        <>
          {hint}
          <div>{end}</div>
        </>
      }
    >
      <Input
        type="date"
        name="expiresAt"
        min={today}
        max="9998-12-31"
        defaultValue={initial ? dayOf(new Date(initial)) : ''}
      />
      <input type="hidden" name="storedExpiry" value={initial ?? ''} />
    </Field>
  );
}

/** The end of the chosen day in UTC. A stored expiry on that day keeps its instant, as the API takes any time of day. */
export function expiryOf(form: FormData): string | undefined {
  const [day, stored] = [textOf(form, 'expiresAt'), textOf(form, 'storedExpiry')];
  if (!day) return undefined;
  return stored && dayOf(new Date(stored)) === day ? stored : `${day}T23:59:59.000Z`;
}
