import { useId, type ComponentPropsWithoutRef, type ReactNode } from 'react';
import styles from './Checkbox.module.css';
import fieldStyles from './Field.module.css';
import { useFault, useServerValue } from './form-state';

/** A checkbox, or a radio button with `type="radio"`. */
export function Checkbox({
  label,
  hint,
  ...rest
}: { label: ReactNode; hint?: ReactNode } & ComponentPropsWithoutRef<'input'>): ReactNode {
  const ref = useServerValue<HTMLInputElement>('checked', rest.defaultChecked);
  return (
    <label className={styles.checkbox}>
      <input ref={ref} type="checkbox" {...rest} />
      <span>
        {label} {hint && <span className={styles.hint}>{hint}</span>}
      </span>
    </label>
  );
}

export function CheckboxGroup({ legend, children }: { legend: string; children: ReactNode }): ReactNode {
  const id = useId();
  const error = useFault(id);
  return (
    <fieldset id={id} className={styles.group} aria-describedby={error && `${id}error`}>
      <legend>{legend}</legend>
      {/* It comes first, so that it is in view when the first box of a long group takes the focus. */}
      {error && (
        <div id={`${id}error`} className={fieldStyles.error} role="alert">
          {error}
        </div>
      )}
      {children}
    </fieldset>
  );
}
