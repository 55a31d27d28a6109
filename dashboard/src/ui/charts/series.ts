import type { ReactNode } from 'react';

export interface Series {
  readonly name: string;
  /** A CSS colour, such as `var(--accent)`. */
  readonly color: string;
  /** Replaces the swatch and the name in the legend. */
  readonly legend?: ReactNode;
}

export const sumOf = (values: readonly (number | null)[]): number =>
  values.reduce<number>((total, value) => total + (value ?? 0), 0);

export const describeValues = (series: readonly Series[], values: readonly (number | null)[]): string =>
  series.map(({ name }, index) => `${name} ${values[index] ?? 'unknown'}`).join(', ');

/** Returns a round maximum for an axis, whose half is a whole number too. */
export function axisTop(highest: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(1, highest / 4)));
  return Math.max(1, Math.ceil(highest / 2 / unit)) * 2 * unit;
}
