import type { ReactNode } from 'react';

const DAY = { year: 'numeric', month: 'short', day: 'numeric' } as const;
const CLOCK = { hour: 'numeric', minute: '2-digit' } as const;
const FORMATS = {
  date: new Intl.DateTimeFormat('en', DAY),
  datetime: new Intl.DateTimeFormat('en', { ...DAY, ...CLOCK }),
  /** An expiry is in UTC, so that it has one date for every reader, in reports and in exports. */
  expiry: new Intl.DateTimeFormat('en', { ...DAY, ...CLOCK, timeZone: 'UTC', timeZoneName: 'short' }),
};

interface Props {
  value: string | null | undefined;
  format?: keyof typeof FORMATS;
  fallback?: string;
}

/** A time in the browser's time zone, or an expiry in UTC. In a narrow column it breaks only between the day and the hour. */
export function Time({ value, format = 'datetime', fallback = 'Never' }: Props): ReactNode {
  const time = Date.parse(value ?? '');
  if (!value || Number.isNaN(time)) return <span className="muted">{fallback}</span>;
  const [, day, clock] = /^(.*?\d{4},?)\s?(.*)$/.exec(FORMATS[format].format(time)) ?? [];
  return (
    <time dateTime={value} title={new Date(time).toString()}>
      <span className="nowrap">{day}</span>
      {clock && ' '}
      {clock && <span className="nowrap">{clock}</span>}
    </time>
  );
}
