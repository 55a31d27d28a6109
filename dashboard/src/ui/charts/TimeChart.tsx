import { useState, type KeyboardEvent, type PointerEvent, type ReactNode } from 'react';
import styles from './charts.module.css';
import { Legend } from './Legend';
import { axisTop, describeValues, sumOf, type Series } from './series';

export interface ChartPoint {
  /** The point's time, formatted for display. */
  readonly label: string;
  /** One value for each series. Null means unknown, and breaks the line. */
  readonly values: readonly (number | null)[];
  /** For each series, the list of what its value counts. */
  readonly links?: readonly string[];
}

interface TimeChartProps {
  readonly label: string;
  readonly series: readonly Series[];
  /** The points, oldest first. They are spaced evenly. */
  readonly points: readonly ChartPoint[];
  /** Areas on top of each other, in place of lines. */
  readonly stacked?: boolean;
  readonly max?: number;
  readonly height?: number;
}

const STEPS: Readonly<Record<string, number>> = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
  Home: -Infinity,
  End: Infinity,
};

/**
 * A click or the arrow keys pick a point, whose values the legend shows and a screen reader speaks. The point under the
 * pointer is shown meanwhile.
 */
export function TimeChart({ label, series, points, stacked = false, max, height = 180 }: TimeChartProps): ReactNode {
  const [picked, setPicked] = useState<number | null>(null);
  const [hovered, setHovered] = useState<number | null>(null);
  const last = points.length - 1;
  const clamp = (index: number): number => Math.max(0, Math.min(last, index));
  const active = clamp(hovered ?? picked ?? last);
  const point = points[active];
  if (!point) return null;

  const heights = points.flatMap(({ values }) => (stacked ? [sumOf(values)] : values.map((value) => value ?? 0)));
  const top = max ?? axisTop(Math.max(...heights));
  const x = (index: number): number => (last === 0 ? 50 : (index / last) * 100);
  const y = (value: number): number => 100 - (value / top) * 100;
  const levels = (count: number): string[] => {
    const ys = points.map(({ values }) => y(sumOf(values.slice(0, count))));
    return last === 0 ? [`0,${ys[0]}`, `100,${ys[0]}`] : ys.map((each, index) => `${x(index)},${each}`);
  };
  const line = (which: number): string =>
    points
      .map(({ values }, index) => {
        const value = values[which] ?? null;
        if (value === null) return '';
        return `${(points[index - 1]?.values[which] ?? null) === null ? 'M' : 'L'}${x(index)},${y(value)}h0`;
      })
      .join('');

  const pointAt = ({ clientX, currentTarget }: PointerEvent): number => {
    const { left, width } = currentTarget.getBoundingClientRect();
    return Math.round(((clientX - left) / width) * last);
  };
  const step = (event: KeyboardEvent): void => {
    const by = STEPS[event.key];
    if (by === undefined) return;
    event.preventDefault();
    setHovered(null);
    setPicked(clamp(active + by));
  };

  return (
    <div className={styles.chart}>
      <div className={styles.readout}>
        <Legend series={series} values={point.values} links={point.links} />
        <span>{point.label}</span>
      </div>
      <div className={styles.frame}>
        <div className={styles.yAxis} aria-hidden>
          {[top, top / 2, 0].map((tick) => (
            <span key={tick}>{tick.toLocaleString()}</span>
          ))}
        </div>
        <div
          className={styles.plot}
          style={{ height }}
          role="slider"
          tabIndex={0}
          aria-label={label}
          aria-valuemin={0}
          aria-valuemax={last}
          aria-valuenow={active}
          aria-valuetext={`${point.label}: ${describeValues(series, point.values)}`}
          onPointerMove={(event) => setHovered(pointAt(event))}
          onPointerDown={(event) => setPicked(pointAt(event))}
          onPointerLeave={() => setHovered(null)}
          onKeyDown={step}
        >
          <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden>
            <path className={styles.grid} d="M0,0H100M0,50H100M0,100H100" />
            {series.map(({ name, color }, index) => (
              <g key={name} style={{ color }}>
                {stacked ? (
                  <polygon
                    className={styles.area}
                    points={[...levels(index + 1), ...levels(index).reverse()].join(' ')}
                  />
                ) : (
                  <>
                    <path className={styles.line} d={line(index)} />
                    <path className={styles.dots} d={line(index).replaceAll('L', 'M')} />
                  </>
                )}
              </g>
            ))}
            {(hovered ?? picked) !== null && <path className={styles.cursor} d={`M${x(active)},0V100`} />}
          </svg>
        </div>
        <div className={styles.xAxis} aria-hidden>
          {[...new Set([0, last])].map((index) => (
            <span key={index}>{points[index]?.label}</span>
          ))}
        </div>
      </div>
    </div>
  );
}
