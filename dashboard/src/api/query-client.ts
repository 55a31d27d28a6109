import { QueryClient } from '@tanstack/react-query';
import { ApiError } from './error';

export const SESSION_KEY = ['session'];

const mayPass = (error: Error): boolean => error instanceof ApiError && (error.status === 0 || error.status >= 500);

// The network mode is `always` because the service may be reachable when the browser thinks that it is offline.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { staleTime: 5000, networkMode: 'always', retry: (failures, error) => failures < 1 && mayPass(error) },
    mutations: { networkMode: 'always' },
  },
});

export function rereadSession(): void {
  void queryClient.invalidateQueries({ queryKey: SESSION_KEY });
}
