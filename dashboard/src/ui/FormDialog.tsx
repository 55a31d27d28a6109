import type { ReactNode } from 'react';
import { useAction } from '../api/action';
import { Button } from './Button';
import { Dialog, DialogActions, type DialogProps } from './Dialog';
import { Stack } from './Layout';
import { Notice } from './Notice';

interface Props<Result> extends DialogProps {
  submitLabel: string;
  danger?: boolean;
  /** A failure is shown in the dialog, which keeps what was typed. */
  onSubmit: (form: FormData) => Promise<Result>;
  /** The text of the toast that is shown on success. */
  success?: string;
  /** Called after `onClose`. */
  onDone?: (result: Result) => void;
  /** This option is passed to `useAction`. */
  refresh?: boolean;
}

export function FormDialog<Result>({
  submitLabel,
  danger,
  onSubmit,
  success,
  onDone,
  refresh,
  children,
  ...dialog
}: Props<Result>): ReactNode {
  const action = useAction(onSubmit, {
    success,
    refresh,
    inlineError: true,
    onSuccess(result) {
      dialog.onClose();
      onDone?.(result);
    },
  });
  return (
    <Dialog {...dialog}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          action.mutate(new FormData(event.currentTarget));
        }}
      >
        <Stack>
          {children}
          {action.error && <Notice tone="danger">{action.error.message}</Notice>}
          <DialogActions>
            <Button onClick={dialog.onClose}>Cancel</Button>
            <Button type="submit" variant={danger ? 'danger' : 'primary'} busy={action.isPending}>
              {submitLabel}
            </Button>
          </DialogActions>
        </Stack>
      </form>
    </Dialog>
  );
}

/** Asks before something that cannot be undone. */
export function ConfirmDialog<Result>(props: Props<Result>): ReactNode {
  return <FormDialog danger {...props} />;
}
