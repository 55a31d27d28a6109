import type { ComponentProps, ReactNode } from 'react';
import styles from './Checkbox.module.css';

/** A checkbox, or a radio button with `type="radio"`. */
export function Checkbox({
  label,
  hint,
  ...rest
}: { label: ReactNode; hint?: ReactNode } & ComponentProps<'input'>): ReactNode {
  return (
    <label className={styles.checkbox}>
      <input type="checkbox" {...rest} />
      <span>
        {label} {hint && <span className={styles.hint}>{hint}</span>}
      </span>
    </label>
  );
}

export function CheckboxGroup({ legend, children }: { legend: string; children: ReactNode }): ReactNode {
  return (
    <fieldset className={styles.group}>
      <legend>{legend}</legend>
      {children}
    </fieldset>
  );
}
