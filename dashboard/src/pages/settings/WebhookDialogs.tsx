import type { ReactNode } from 'react';
import { api, unwrap, type Schemas } from '../../api';
import { beside, Checkbox, CheckboxGroup, Field, FieldError, FormDialog, Input, Select, type Edits } from '../../ui';
import { choicesOf, textOf } from '../../ui/form-data';
import { EVENT_HINTS, TYPE_LABELS, type EventName, type Webhook } from './webhook-names';

type Created = Schemas['CreatedWebhookDto'];

const USUAL_EVENTS = Object.keys(EVENT_HINTS).filter((event) => event !== 'scan.completed');

export function deleteWebhook({ id }: Webhook): Promise<unknown> {
  return unwrap(api.DELETE('/api/webhooks/{id}', { params: { path: { id } } }));
}

function eventsOf(form: FormData): EventName[] {
  const events = choicesOf<EventName>(form, 'events');
  if (events.length === 0) throw new FieldError('events', 'Choose at least one event.');
  return events;
}

async function createWebhook(form: FormData): Promise<Created> {
  const type = textOf(form, 'type') as Created['type'];
  const body = { name: textOf(form, 'name'), url: textOf(form, 'url'), type, events: eventsOf(form) };
  const create = (): Promise<Created> => unwrap(api.POST('/api/webhooks', { body })).catch(beside('url', 400));
  const created = await create();
  if (created.secret || type !== 'generic') return created;
  // The only answer that held the secret was lost, so no receiver could check this webhook's signatures.
  await deleteWebhook(created);
  return create();
}

function NameField({ name, required }: { name?: string | null; required?: boolean }): ReactNode {
  return (
    <Field label="Name" hint="Say which channel or service it tells.">
      <Input name="name" defaultValue={name ?? ''} required={required} maxLength={200} autoComplete="off" />
    </Field>
  );
}

function EventsField({ events }: { events: readonly string[] }): ReactNode {
  return (
    <CheckboxGroup legend="Events">
      {Object.entries(EVENT_HINTS).map(([event, hint]) => (
        <Checkbox
          key={event}
          name="events"
          value={event}
          label={<code>{event}</code>}
          hint={hint}
          defaultChecked={events.includes(event)}
        />
      ))}
    </CheckboxGroup>
  );
}

export function CreateWebhookDialog(props: { onClose: () => void; onDone: (webhook: Created) => void }): ReactNode {
  return (
    <FormDialog
      title="New webhook"
      submitLabel="Create webhook"
      success="Webhook added"
      onSubmit={createWebhook}
      undo={deleteWebhook}
      {...props}
    >
      <NameField required />
      <Field label="URL">
        <Input name="url" type="url" required maxLength={2048} placeholder="https://" autoComplete="off" />
      </Field>
      <Field label="Format">
        <Select name="type">
          {Object.entries(TYPE_LABELS).map(([type, label]) => (
            <option key={type} value={type}>
              {label}
            </option>
          ))}
        </Select>
      </Field>
      <EventsField events={USUAL_EVENTS} />
    </FormDialog>
  );
}

export function EditWebhookDialog({ webhook, onClose }: { webhook: Webhook; onClose: () => void }): ReactNode {
  function save(form: FormData, edits: Edits): Promise<Webhook> {
    const body = edits.only({ name: textOf(form, 'name').trim() || null, events: eventsOf(form) });
    return unwrap(api.PATCH('/api/webhooks/{id}', { params: { path: { id: webhook.id } }, body }));
  }
  return (
    <FormDialog
      title="Edit webhook"
      description={<code>{webhook.url}</code>}
      submitLabel="Save"
      success="Webhook saved"
      onSubmit={save}
      onClose={onClose}
    >
      <NameField name={webhook.name} />
      <EventsField events={webhook.events} />
    </FormDialog>
  );
}
