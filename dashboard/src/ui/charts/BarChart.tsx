import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { formatNumber } from '../format';
import styles from './charts.module.css';
import { Count } from './Count';
import { Legend } from './Legend';
import { describeValues, sumOf, type Series } from './series';

interface Bar {
  readonly label: string;
  /** One value for each series. */
  readonly values: readonly number[];
  /** The list of what the whole bar counts. */
  readonly to?: string;
  /** For each series, the list of what its value counts. */
  readonly links?: readonly string[];
}

interface BarChartProps {
  readonly label: string;
  readonly series: readonly Series[];
  readonly rows: readonly Bar[];
}

function Track({ bar, series, longest }: { bar: Bar; series: readonly Series[]; longest: number }): ReactNode {
  const { label, values, links } = bar;
  const description = describeValues(series, values);
  return (
    <span className={styles.track} role={links ? 'group' : 'img'} aria-label={description} title={description}>
      {series.map(({ name, color }, index) => {
        const [value = 0, to] = [values[index], links?.[index]];
        if (value === 0) return null;
        const style = { width: `${(value / longest) * 100}%`, background: color };
        const text = `${label}, ${name}: ${formatNumber(value)}`;
        return to ? (
          <Link key={name} to={to} style={style} aria-label={text} title={text} />
        ) : (
          <span key={name} style={style} />
        );
      })}
    </span>
  );
}

/** Horizontal bars, stacked when there are several series. */
export function BarChart({ label, series, rows }: BarChartProps): ReactNode {
  const longest = Math.max(1, ...rows.map(({ values }) => sumOf(values)));
  return (
    <div className={styles.chart}>
      {series.length > 1 && <Legend series={series} />}
      <ul className={styles.bars} aria-label={label}>
        {rows.map((bar) => (
          <li key={bar.label}>
            <span>{bar.label}</span>
            <Track bar={bar} series={series} longest={longest} />
            <Count value={sumOf(bar.values)} of={bar.label} to={bar.to} />
          </li>
        ))}
      </ul>
    </div>
  );
}
