import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { formatNumber } from '../format';

interface Props {
  readonly value: number;
  /** What is counted, for screen readers. */
  readonly of: string;
  /** The list of what is counted. */
  readonly to?: string;
}

export function Count({ value, of, to }: Props): ReactNode {
  const text = formatNumber(value);
  if (!to) return <strong>{text}</strong>;
  return (
    <Link to={to} aria-label={`${of}: ${text}`}>
      {text}
    </Link>
  );
}
