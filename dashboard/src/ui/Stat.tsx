import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Tone } from './Badge';
import { formatNumber } from './format';
import styles from './Stat.module.css';

interface Props {
  label: ReactNode;
  value: ReactNode;
  hint?: ReactNode;
  tone?: Tone;
  to?: string;
}

/** One figure in a tile. Put several in a `Grid`. With `to` the whole tile is a link, except for links in the hint. */
export function Stat({ label, value, hint, tone, to }: Props): ReactNode {
  const figure = (
    <>
      <div className={styles.label}>{label}</div>
      <div className={styles.value} data-tone={tone}>
        {typeof value === 'number' ? formatNumber(value) : value}
      </div>
    </>
  );
  return (
    <div className={styles.stat}>
      {to ? (
        <Link className={styles.figure} to={to}>
          {figure}
        </Link>
      ) : (
        figure
      )}
      {hint && <div className="muted small">{hint}</div>}
    </div>
  );
}
