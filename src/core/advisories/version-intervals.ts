import type { VersionScheme } from '../model/ecosystem.js';
import type { Interval, IntervalEnd } from './advisory.js';

/** A parsed version, which only its own scheme looks into. */
export type Version = object;
export type Scheme = VersionScheme<Version>;

export interface ParsedInterval {
  readonly from: Version | undefined;
  readonly to: Version | undefined;
  readonly toText: string;
  readonly end: IntervalEnd | undefined;
}

export function parseInterval(scheme: Scheme, [from, to = '', end]: Interval): ParsedInterval {
  return { from: scheme.parse(from), to: scheme.parse(to), toText: to, end };
}

export function holds(scheme: Scheme, { from, to, end }: ParsedInterval, version: Version): boolean {
  if (from && scheme.compare(version, from) < 0) return false;
  if (!to) return true;
  const order = scheme.compare(version, to);
  return order < 0 || (order === 0 && end === 'through');
}

export function overlap(scheme: Scheme, one: ParsedInterval, other: ParsedInterval): boolean {
  if (!one.from && !other.from) return true;
  return (!!one.from && holds(scheme, other, one.from)) || (!!other.from && holds(scheme, one, other.from));
}

/** The intervals that hold every version of a range. */
export function parseRange(scheme: Scheme, range: string): ParsedInterval[] {
  const intervals: readonly Interval[] = scheme.intervalsOf?.(range) ?? [['']];
  return intervals.map((interval) => parseInterval(scheme, interval));
}
