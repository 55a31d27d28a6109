import type { ReactNode } from 'react';
import styles from './charts.module.css';
import { Legend } from './Legend';
import { describeValues, sumOf, type Series } from './series';

interface BarChartProps {
  readonly label: string;
  readonly series: readonly Series[];
  /** Each row has one value for each series. */
  readonly rows: readonly { readonly label: string; readonly values: readonly number[] }[];
}

/** Horizontal bars, stacked when there are several series. */
export function BarChart({ label, series, rows }: BarChartProps): ReactNode {
  const longest = Math.max(1, ...rows.map(({ values }) => sumOf(values)));
  return (
    <div className={styles.chart}>
      {series.length > 1 && <Legend series={series} />}
      <ul className={styles.bars} aria-label={label}>
        {rows.map(({ label: name, values }) => (
          <li key={name}>
            <span>{name}</span>
            <span
              className={styles.track}
              role="img"
              aria-label={describeValues(series, values)}
              title={describeValues(series, values)}
            >
              {series.map(({ name: key, color }, index) => {
                const value = values[index] ?? 0;
                return (
                  value > 0 && <span key={key} style={{ width: `${(value / longest) * 100}%`, background: color }} />
                );
              })}
            </span>
            <strong>{sumOf(values).toLocaleString()}</strong>
          </li>
        ))}
      </ul>
    </div>
  );
}
