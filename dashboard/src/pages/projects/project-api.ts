import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { api, unwrap, usePagedList, type PagedList, type Schemas } from '../../api';
import { toast } from '../../ui';

export type Project = Schemas['ProjectDto'];
export type Scan = Schemas['ScanDto'];

const POLL_MS = { busy: 1000, idle: 30_000 };

export const isUnderway = ({ status }: Scan): boolean => status === 'queued' || status === 'running';
export const hasSource = ({ repository, manifest }: Project): boolean => repository !== null || manifest !== null;

export function startScan(id: string): Promise<unknown> {
  return unwrap(
    api.POST('/api/projects/{id}/scan', { params: { path: { id }, header: { prefer: 'respond-async' } }, body: {} }),
  );
}

export function changeProject(id: string, body: Schemas['ChangeProjectDto']): Promise<Project> {
  return unwrap(api.PATCH('/api/projects/{id}', { params: { path: { id } }, body }));
}

/** Lists a project's scans, newest first. It covers every ref unless one is given. */
export function useScans(id: string, ref?: string): PagedList<Scan> {
  return usePagedList(
    ['project-scans', id, ref],
    (cursor) => unwrap(api.GET('/api/projects/{id}/scans', { params: { path: { id }, query: { cursor, ref } } })),
    { poll: (scans) => (scans.some(isUnderway) ? POLL_MS.busy : POLL_MS.idle) },
  );
}

/** Refetches the project whenever one of `scans` ends, and periodically to pick up new advisories. */
export function useProject(id: string, scans: PagedList<Scan>): UseQueryResult<Project> {
  const lastEnd = scans.data
    ?.flatMap(({ finishedAt }) => finishedAt ?? [])
    .sort()
    .at(-1);
  return useQuery({
    queryKey: ['project', id, lastEnd],
    queryFn: () => unwrap(api.GET('/api/projects/{id}', { params: { path: { id } } })),
    enabled: !scans.isPending,
    placeholderData: keepPreviousData,
    refetchInterval: POLL_MS.idle,
  });
}

export function useScanDetails(id: string, scanId: string): UseQueryResult<Schemas['ScanDetailsDto']> {
  return useQuery({
    queryKey: ['project-scan', id, scanId],
    queryFn: () => unwrap(api.GET('/api/projects/{id}/scans/{scanId}', { params: { path: { id, scanId } } })),
    // A scan that has ended never changes, and its report may be megabytes.
    staleTime: ({ state }) => (state.data && !isUnderway(state.data.scan) ? 'static' : 0),
    refetchInterval: ({ state }) => (state.data && isUnderway(state.data.scan) ? POLL_MS.busy : false),
  });
}

/** Scans a project whose source was just saved. The save stands even if the scan cannot start. */
export async function scanSaved(project: Project): Promise<Project> {
  await startScan(project.id).catch((error: unknown) => {
    toast(`Saved, but the scan did not start. ${error instanceof Error ? error.message : ''}`, 'danger');
  });
  return project;
}
