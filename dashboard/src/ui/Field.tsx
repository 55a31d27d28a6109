import { ChevronDown } from 'lucide-react';
import { createContext, use, useId, type ComponentPropsWithoutRef, type ReactNode } from 'react';
import styles from './Field.module.css';
import { useFault, useServerValue } from './form-state';
import { classes } from './format';

const ControlProps = createContext<{ id?: string; 'aria-describedby'?: string; 'aria-invalid'?: boolean }>({});

interface Props {
  label: string;
  hint?: ReactNode;
  error?: string;
  children: ReactNode;
}

/** Labels the one `Input`, `Select` or `Textarea` inside it. A control outside a field needs an `aria-label`. */
export function Field({ label, hint, error: ownError, children }: Props): ReactNode {
  const id = useId();
  const error = useFault(id) ?? ownError;
  const note = error ?? hint;
  return (
    <div className={styles.field}>
      <label htmlFor={id}>{label}</label>
      <ControlProps
        value={{ id, 'aria-describedby': note ? `${id}note` : undefined, 'aria-invalid': error ? true : undefined }}
      >
        {children}
      </ControlProps>
      {note && (
        <div id={`${id}note`} className={error ? styles.error : 'muted small'} role={error && 'alert'}>
          {note}
        </div>
      )}
    </div>
  );
}

/** A text field with no default, such as a password, is emptied once it has been saved. */
const defaultOf = ({ value, defaultValue = '' }: { value?: unknown; defaultValue?: unknown }): unknown =>
  value === undefined ? defaultValue : undefined;

export function Input({ className, ...rest }: ComponentPropsWithoutRef<'input'>): ReactNode {
  const ref = useServerValue<HTMLInputElement>('value', defaultOf(rest));
  return <input ref={ref} className={classes(styles.control, className)} {...use(ControlProps)} {...rest} />;
}

export function Textarea({ className, ...rest }: ComponentPropsWithoutRef<'textarea'>): ReactNode {
  const ref = useServerValue<HTMLTextAreaElement>('value', defaultOf(rest));
  return (
    <textarea ref={ref} className={classes(styles.control, className)} rows={3} {...use(ControlProps)} {...rest} />
  );
}

export function Select({ className, ...rest }: ComponentPropsWithoutRef<'select'>): ReactNode {
  const ref = useServerValue<HTMLSelectElement>('value', rest.defaultValue);
  return (
    <span className={styles.select}>
      <select ref={ref} className={classes(styles.control, className)} {...use(ControlProps)} {...rest} />
      <ChevronDown />
    </span>
  );
}
