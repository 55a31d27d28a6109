import { X } from 'lucide-react';
import { useId, useLayoutEffect, useRef, type ReactNode } from 'react';
import { Button } from './Button';
import styles from './Dialog.module.css';

export interface DialogProps {
  title: string;
  description?: ReactNode;
  wide?: boolean;
  /** The dialog cannot be closed for now. */
  locked?: boolean;
  onClose: () => void;
  children?: ReactNode;
}

/** A modal that is open for as long as it is rendered. */
export function Dialog({ title, description, wide, locked, onClose, children }: DialogProps): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  const titleId = useId();

  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    // Browsers start on a group's first radio button, where Space would change the choice.
    const first = dialog?.querySelector(':focus[type=radio]');
    first?.closest('fieldset')?.querySelector<HTMLElement>(':checked')?.focus();
    return () => dialog?.close();
  }, []);

  // The close button comes last, so that the focus starts on the first field.
  return (
    <dialog
      ref={ref}
      className={styles.dialog}
      data-wide={wide || undefined}
      aria-labelledby={titleId}
      onCancel={(event) => locked && event.preventDefault()}
      onClose={({ currentTarget }) => {
        if (currentTarget.open) return;
        // Browsers let a second Escape through.
        if (locked) currentTarget.showModal();
        else onClose();
      }}
    >
      <div className={styles.heading}>
        <h2 id={titleId}>{title}</h2>
        {description && <div className="muted">{description}</div>}
      </div>
      {children}
      <Button
        className={styles.close}
        variant="ghost"
        size="sm"
        icon={X}
        aria-label="Close"
        disabled={locked}
        onClick={onClose}
      />
    </dialog>
  );
}

export function DialogActions({ children }: { children: ReactNode }): ReactNode {
  return <div className={styles.actions}>{children}</div>;
}
