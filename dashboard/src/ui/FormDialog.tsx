import { useRef, useState, type ReactNode } from 'react';
import { Button } from './Button';
import { Dialog, DialogActions, type DialogProps } from './Dialog';
import { Form, type Submission } from './Form';
import type { Edits } from './form-state';
import { toast } from './toast-store';

interface Props<Result> extends Omit<DialogProps, 'locked'>, Submission<Result> {
  submitLabel: string;
  danger?: boolean;
  /**
   * Takes back what `onSubmit` did, if the user cancels while it is under way. Without this the dialog cannot be
   * cancelled then, since a request that has been sent takes effect whatever the dialog does.
   */
  undo?: (result: Result) => Promise<unknown>;
}

/** A `Form` in a dialog, which closes before `onDone` is called. */
export function FormDialog<Result>({
  submitLabel,
  danger,
  onSubmit,
  success,
  onDone,
  refresh,
  undo,
  onClose,
  children,
  ...dialog
}: Props<Result>): ReactNode {
  const [isSending, setSending] = useState(false);
  const isCancelled = useRef(false);
  const locked = isSending && !undo;

  async function submit(form: FormData, edits: Edits): Promise<Result> {
    setSending(true);
    const result = await onSubmit(form, edits).finally(() => setSending(false));
    if (isCancelled.current) await undo?.(result);
    else if (success) toast(success);
    return result;
  }
  function cancel(): void {
    isCancelled.current = true;
    onClose();
  }
  function finish(result: Result): void {
    onClose();
    onDone?.(result);
  }

  return (
    <Dialog {...dialog} locked={locked} onClose={cancel}>
      <Form
        onSubmit={submit}
        onDone={finish}
        refresh={refresh}
        buttons={(busy) => (
          <DialogActions>
            <Button disabled={locked} onClick={cancel}>
              Cancel
            </Button>
            <Button type="submit" variant={danger ? 'danger' : 'primary'} busy={busy || isSending}>
              {submitLabel}
            </Button>
          </DialogActions>
        )}
      >
        {children}
      </Form>
    </Dialog>
  );
}

/** Asks before something that cannot be undone. */
export function ConfirmDialog<Result>(props: Props<Result>): ReactNode {
  return <FormDialog danger {...props} />;
}
