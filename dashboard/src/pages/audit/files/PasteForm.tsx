import type { ReactNode } from 'react';
import { Button, Field, Input, Row, Stack, Textarea } from '../../../ui';
import { draftFile, type Draft } from './selection';

interface Props {
  draft: Draft;
  /** A file of the same name has been added already. */
  replaces: boolean;
  onChange: (draft: Draft | undefined) => void;
  onAdd: () => void;
}

export function PasteForm({ draft, replaces, onChange, onAdd }: Props): ReactNode {
  const { path, content } = draftFile(draft);
  return (
    <Stack gap={3}>
      <Field label="File contents">
        <Textarea
          className="mono"
          rows={8}
          autoFocus
          spellCheck={false}
          value={content}
          onChange={(event) => onChange({ ...draft, content: event.target.value })}
        />
      </Field>
      <Field
        label="File name"
        hint={replaces ? 'This replaces the added file of that name.' : 'The name decides how the text is read.'}
      >
        <Input
          name="pastedName"
          className="mono"
          placeholder="package-lock.json"
          value={draft.name ?? path}
          onChange={(event) => onChange({ ...draft, name: event.target.value })}
        />
      </Field>
      <Row>
        <Button disabled={!content.trim() || !path} onClick={onAdd}>
          Add file
        </Button>
        <Button variant="ghost" onClick={() => onChange(undefined)}>
          Discard
        </Button>
      </Row>
    </Stack>
  );
}
