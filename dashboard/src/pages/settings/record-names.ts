import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { allPages, api, NOT_POLLED, unwrap } from '../../api';

const LISTS = { projects: '/api/projects', targets: '/api/pentest/targets' } as const;
export type Kind = keyof typeof LISTS;

export function allRecords(kind: Kind): Promise<{ id: string; name: string }[]> {
  return allPages<{ id: string; name: string }>((cursor) =>
    unwrap(api.GET(LISTS[kind], { params: { query: { cursor, limit: 500 } } })),
  );
}

/** The activity log still has the names of deleted projects. */
async function namesOf(ids: readonly string[]): Promise<Map<string, string>> {
  const records = await Promise.all([allRecords('projects'), allRecords('targets')]);
  const names = new Map(records.flat().map(({ id, name }) => [id, name]));
  if (ids.every((id) => names.has(id))) return names;
  const deletions = await allPages((cursor) =>
    unwrap(api.GET('/api/activity', { params: { query: { cursor, limit: 500, action: 'project.deleted' } } })),
  );
  for (const { subject } of deletions) names.set(subject.id, `${subject.name} (deleted)`);
  return names;
}

export type NameOf = (id: string) => string;

/** Looks up the names of these projects and targets. */
export function useRecordNames(wanted: readonly string[]): NameOf {
  const ids = [...new Set(wanted)].sort();
  const { data, isFetching } = useQuery({
    queryKey: ['record names', ids],
    queryFn: () => namesOf(ids),
    enabled: ids.length > 0,
    placeholderData: keepPreviousData,
    ...NOT_POLLED,
  });
  return (id) => data?.get(id) ?? (isFetching ? '…' : 'Unknown');
}
