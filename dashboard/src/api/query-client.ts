import { focusManager, QueryClient } from '@tanstack/react-query';
import { ApiError } from './error';

export const SESSION_KEY = ['session'];

const POLL_MS = 10_000;
/** An unattended page stops asking, or its session would never count as idle. */
const UNATTENDED_MS = 15 * 60_000;

/** For a query whose answer cannot change, or is too large to read again and again. A write still refreshes it. */
export const NOT_POLLED = { refetchInterval: false, refetchOnWindowFocus: false } as const;

const mayPass = (error: Error): boolean => error instanceof ApiError && (error.status === 0 || error.status >= 500);

/** What is on screen is read again every ten seconds, and a record that is gone or forbidden is not. */
export function usualPoll(error: Error | null): number | false {
  return error && !mayPass(error) ? false : POLL_MS;
}

// The network mode is `always` because the service may be reachable when the browser thinks that it is offline.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: 1000,
      refetchInterval: ({ state }) => usualPoll(state.error),
      refetchOnWindowFocus: 'always',
      networkMode: 'always',
      retry: (failures, error) => failures < 1 && mayPass(error),
    },
    mutations: { networkMode: 'always' },
  },
});

// A page that is left with outdated data must not come back with it, as a deleted project would after Back.
queryClient.getQueryCache().subscribe(({ type, query }) => {
  if (type !== 'observerRemoved' || !query.state.isInvalidated || query.getObserversCount() > 0) return;
  queryClient.getQueryCache().remove(query);
});

let unattended: ReturnType<typeof setTimeout> | undefined;
function noteAttention(): void {
  // Without a value, the page's visibility decides.
  focusManager.setFocused(undefined);
  clearTimeout(unattended);
  unattended = setTimeout(() => focusManager.setFocused(false), UNATTENDED_MS);
}
for (const name of ['visibilitychange', 'pointermove', 'pointerdown', 'keydown']) addEventListener(name, noteAttention);
noteAttention();

/** Reads everything on screen again, and forgets the rest. With `refetch` off it is only forgotten when it is left. */
export async function refreshData(refetch = true): Promise<void> {
  const predicate = ({ queryKey }: { queryKey: readonly unknown[] }): boolean => queryKey[0] !== SESSION_KEY[0];
  queryClient.removeQueries({ predicate: (query) => predicate(query) && query.getObserversCount() === 0 });
  await queryClient.invalidateQueries({ predicate, refetchType: refetch ? 'active' : 'none' });
}

export function rereadSession(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: SESSION_KEY });
}
