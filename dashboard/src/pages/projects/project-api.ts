import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { api, NOT_POLLED, unwrap, usePagedList, usualPoll, type PagedList, type Schemas } from '../../api';
import { forgetUnanswered } from '../../api/client';
import { toast, useUrlState } from '../../ui';

export type Project = Schemas['ProjectDto'];
export type Scan = Schemas['ScanDto'];

const BUSY_POLL_MS = 1000;

export const isUnderway = ({ status }: Scan): boolean => status === 'queued' || status === 'running';
export const hasSource = ({ repository, manifest }: Project): boolean => repository !== null || manifest !== null;

/** The newest scan that is under way. One that a later scan of its ref has overtaken can no longer change anything. */
export function awaitedScan(newestFirst: readonly Scan[]): Scan | undefined {
  return newestFirst.find((scan) => isUnderway(scan) && newestFirst.find(({ ref }) => ref === scan.ref) === scan);
}

export function readProject(id: string): Promise<Project> {
  return unwrap(api.GET('/api/projects/{id}', { params: { path: { id } } }));
}

export function deleteProject({ id }: Project): Promise<unknown> {
  return unwrap(api.DELETE('/api/projects/{id}', { params: { path: { id } } }));
}

export function startScan(id: string): Promise<Schemas['ScanDetailsDto']> {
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
    (cursor) =>
      unwrap(api.GET('/api/projects/{id}/scans', { params: { path: { id }, query: { cursor, ref, total: true } } })),
    { poll: (scans) => scans.some(isUnderway) && BUSY_POLL_MS },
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
    queryFn: () => readProject(id),
    enabled: !scans.isPending,
    placeholderData: keepPreviousData,
  });
}

export function useScanDetails(id: string, scanId: string): UseQueryResult<Schemas['ScanDetailsDto']> {
  return useQuery({
    queryKey: ['project-scan', id, scanId],
    queryFn: () => unwrap(api.GET('/api/projects/{id}/scans/{scanId}', { params: { path: { id, scanId } } })),
    // A scan that has ended never changes, and its report may be megabytes.
    staleTime: ({ state }) => (state.data && !isUnderway(state.data.scan) ? 'static' : 0),
    refetchInterval: ({ state }) => (state.data ? isUnderway(state.data.scan) && BUSY_POLL_MS : usualPoll(state.error)),
  });
}

/** The paths of the uploaded files. They are read again when the project shows another upload. */
export function useStoredPaths({ id, manifest }: Project): UseQueryResult<string[]> {
  return useQuery({
    queryKey: ['project-files', id, manifest?.uploadedAt],
    queryFn: () => unwrap(api.GET('/api/projects/{id}/manifest', { params: { path: { id } } })),
    select: ({ files }) => [...new Set(files.map(({ path }) => path))].sort(),
    enabled: manifest !== null,
    ...NOT_POLLED,
  });
}

/** Gives the function that leaves an earlier scan's report, so that the page shows the scan which was just started. */
export function useShowCurrent(): () => void {
  const [, setScanId] = useUrlState('scan');
  return () => setScanId('');
}

/** Scans a project whose source was just saved. The save stands even if the scan cannot start. */
export async function scanSaved(project: Project): Promise<Project> {
  // The repeat of an earlier request that got no answer would give back a scan of the former source.
  forgetUnanswered();
  await startScan(project.id).catch((error: unknown) => {
    toast(`Saved, but the scan did not start. ${error instanceof Error ? error.message : ''}`, 'danger');
  });
  return project;
}
