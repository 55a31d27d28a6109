import type { ReactNode } from 'react';
import styles from './charts.module.css';
import { Count } from './Count';
import type { Series } from './series';

interface LegendProps {
  readonly series: readonly Series[];
  readonly values?: readonly (number | null)[];
  /** For each series, the list of what its value counts. */
  readonly links?: readonly string[];
}

export function Legend({ series, values, links }: LegendProps): ReactNode {
  return (
    <ul className={styles.legend}>
      {series.map(({ name, color, legend }, index) => (
        <li key={name}>
          {legend ?? (
            <>
              <span className={styles.swatch} style={{ background: color }} />
              {name}
            </>
          )}
          {values &&
            (typeof values[index] === 'number' ? (
              <Count value={values[index]} of={name} to={links?.[index]} />
            ) : (
              <strong>–</strong>
            ))}
        </li>
      ))}
    </ul>
  );
}
