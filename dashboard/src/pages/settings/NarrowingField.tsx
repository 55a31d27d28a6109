import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { allPages, api, unwrap } from '../../api';
import { Checkbox, CheckboxGroup, Field, QueryState, Select, sentenceCase, Stack } from '../../ui';
import { choicesOf, textOf } from '../../ui/form-data';

const LISTS = { projects: '/api/projects', targets: '/api/pentest/targets' } as const;
type Kind = keyof typeof LISTS;

/** Narrows a key to some projects or some targets. Read its value with `selectedIdsOf`. */
export function NarrowingField({ kind }: { kind: Kind }): ReactNode {
  const [narrowed, setNarrowed] = useState(false);
  const choices = useQuery({
    queryKey: ['keys', 'narrowing', kind],
    queryFn: () =>
      allPages<{ id: string; name: string }>((cursor) =>
        unwrap(api.GET(LISTS[kind], { params: { query: { cursor, limit: 500 } } })),
      ),
    enabled: narrowed,
  });
  return (
    <Stack gap={3}>
      <Field label={sentenceCase(kind)}>
        <Select name={kind} onChange={(event) => setNarrowed(event.target.value === 'chosen')}>
          <option value="all">All, also future ones</option>
          <option value="chosen">Only those chosen</option>
        </Select>
      </Field>
      {narrowed && (
        <CheckboxGroup legend={`Chosen ${kind}`}>
          <QueryState
            query={choices}
            empty={<span className="muted small">There are none, so the key reaches none.</span>}
          >
            {(items) => items.map(({ id, name }) => <Checkbox key={id} name={`${kind}.id`} value={id} label={name} />)}
          </QueryState>
        </CheckboxGroup>
      )}
    </Stack>
  );
}

/** Returns the selected ids, or undefined if the key is not narrowed. */
export function selectedIdsOf(form: FormData, kind: Kind): string[] | undefined {
  return textOf(form, kind) === 'chosen' ? choicesOf(form, `${kind}.id`) : undefined;
}
