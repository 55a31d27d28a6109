import { useLayoutEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import { useAction } from '../api/action';
import { EditTracker, faultOf, FormContext, type Edits, type FormFault } from './form-state';
import { Stack } from './Layout';
import { Notice } from './Notice';

export interface Submission<Result> {
  /** A failure is shown beside its field, or else above the buttons. The form keeps what was typed. */
  onSubmit: (form: FormData, edits: Edits) => Promise<Result>;
  /** The text of the toast that is shown on success. */
  success?: string;
  /** It is not called once the user has left. */
  onDone?: (result: Result) => void;
  /** This option is passed to `useAction`. */
  refresh?: boolean;
}

interface Props<Result> extends Submission<Result> {
  /** The submit button, and any others. `busy` is true while the form is being sent. */
  buttons: (busy: boolean) => ReactNode;
  className?: string;
  children?: ReactNode;
}

/**
 * Every form is one of these. Name each control as the API names its field, and give it the server's present value as
 * `defaultValue` or `defaultChecked`: it then follows the server until it is edited, and gets the errors about it.
 */
export function Form<Result>({
  onSubmit,
  success,
  onDone,
  refresh,
  buttons,
  className,
  children,
}: Props<Result>): ReactNode {
  const ref = useRef<HTMLFormElement>(null);
  const [tracker] = useState(() => new EditTracker());
  const [saves, setSaves] = useState(0);
  const [fault, setFault] = useState<FormFault & { control: HTMLElement }>();

  async function submit(form: FormData): Promise<Result> {
    setFault(undefined);
    try {
      return await onSubmit(form, tracker.edits());
    } catch (error) {
      if (ref.current) setFault(faultOf(ref.current, error as Error));
      throw error;
    }
  }
  const action = useAction(submit, {
    success,
    refresh,
    inlineError: true,
    onSuccess(result, saved) {
      if (ref.current) tracker.markSaved(saved, new FormData(ref.current));
      onDone?.(result);
    },
    onRefreshed: () => setSaves((count) => count + 1),
  });

  useLayoutEffect(() => {
    fault?.control.closest('details')?.setAttribute('open', '');
    fault?.control.focus();
  }, [fault]);

  const context = useMemo(() => ({ tracker, saves, fault }), [tracker, saves, fault]);
  return (
    <form
      ref={ref}
      className={className}
      onChange={({ currentTarget, nativeEvent }) => {
        const { form, name } = nativeEvent.target as HTMLInputElement;
        if (form !== currentTarget) return;
        tracker.compare(new FormData(form), name);
        if (!action.error) return;
        action.reset();
        setFault(undefined);
      }}
      onSubmit={(event) => {
        event.preventDefault();
        // React passes the event of a dialog's form on to a form around that dialog.
        event.stopPropagation();
        action.mutate(new FormData(event.currentTarget));
      }}
    >
      <FormContext value={context}>
        <Stack>
          {children}
          {action.error && !fault && <Notice tone="danger">{action.error.message}</Notice>}
          {buttons(action.isPending)}
        </Stack>
      </FormContext>
    </form>
  );
}
