import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { useEffect, useRef } from 'react';
import { toast } from '../ui/toast-store';
import { forgetUnanswered } from './client';
import { refreshData } from './query-client';

export interface ActionOptions<Result, Input> {
  /** The text of the toast that is shown on success. */
  success?: string;
  /** It is not called once the component has gone, so it cannot pull the user off another page. */
  onSuccess?: (result: Result, input: Input) => void;
  /** It is called when the data on screen has been read again after a success. */
  onRefreshed?: () => void;
  /** The caller shows `error` itself, as a form does. Otherwise, or once the caller has gone, a failure is a toast. */
  inlineError?: boolean;
  /** Set this to false when nothing on screen can have changed, or when the record on screen is deleted. */
  refresh?: boolean;
}

export type Action<Result, Input> = Pick<UseMutationResult<Result, Error, Input>, 'data' | 'error' | 'isPending'> & {
  /** It does nothing while the last call is under way. */
  mutate: (input: Input) => void;
  reset: () => void;
  variables: Input | undefined;
};

/** Runs a write request, and then refetches the data on screen. It does so after a failure too, which may have changed it. */
export function useAction<Result, Input = void>(
  run: (input: Input) => Promise<Result>,
  { success, onSuccess, onRefreshed, inlineError = false, refresh = true }: ActionOptions<Result, Input> = {},
): Action<Result, Input> {
  // `isPending` changes only at the next render, which is too late for a double click.
  const state = useRef({ isRunning: false, isMounted: false, hasFailed: false });
  useEffect(() => {
    const { current } = state;
    current.isMounted = true;
    return () => {
      current.isMounted = false;
      if (current.hasFailed) forgetUnanswered();
    };
  }, []);

  const { data, error, isPending, mutate, reset, variables } = useMutation({
    mutationFn: async (input: Input) => run(input),
    onSuccess(result, input) {
      if (success) toast(success);
      void refreshData(refresh).then(onRefreshed);
      if (state.current.isMounted) onSuccess?.(result, input);
    },
    onError(failure) {
      if (!inlineError || !state.current.isMounted) toast(failure.message, 'danger');
      void refreshData();
    },
    onSettled: (_, failure) => void Object.assign(state.current, { isRunning: false, hasFailed: failure !== null }),
  });

  function start(input: Input): void {
    if (state.current.isRunning) return;
    state.current.isRunning = true;
    mutate(input);
  }
  return { data, error, isPending, mutate: start, reset, variables };
}
