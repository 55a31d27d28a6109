import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { toast } from '../ui/toast-store';
import { queryClient, SESSION_KEY } from './query-client';

interface Options<Result, Input> {
  /** The text of the toast that is shown on success. */
  success?: string;
  onSuccess?: (result: Result, input: Input) => void;
  /** The caller shows `error` itself, as a form does. Otherwise a failure is a toast. */
  inlineError?: boolean;
  /** Set this to false when nothing on screen can have changed, or when the record on screen was deleted. */
  refresh?: boolean;
}

/** Runs a write request, and then refetches the data on screen. */
export function useAction<Result, Input = void>(
  run: (input: Input) => Promise<Result>,
  { success, onSuccess, inlineError = false, refresh = true }: Options<Result, Input> = {},
): UseMutationResult<Result, Error, Input> {
  return useMutation({
    mutationFn: (input: Input) => run(input),
    onSuccess(result, input) {
      if (success) toast(success);
      onSuccess?.(result, input);
      void queryClient.invalidateQueries({
        predicate: ({ queryKey }) => queryKey[0] !== SESSION_KEY[0],
        refetchType: refresh ? 'active' : 'none',
      });
    },
    onError(error) {
      if (!inlineError) toast(error.message, 'danger');
    },
  });
}
