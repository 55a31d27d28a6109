import { sentenceCase, SeverityBadge, severityTone } from '../../ui';
import type { Series } from '../../ui/charts/series';
import { listLink, SEVERITIES, type Filter } from '../vulnerabilities/filter';

export const LEVELS = ['critical', 'high', 'moderate', 'low'] as const;

export const SEVERITY_SERIES: Series[] = LEVELS.map((level) => ({
  name: sentenceCase(level),
  color: `var(--chart-${severityTone(level)})`,
  legend: <SeverityBadge severity={level} />,
}));

export const valuesOf = (counts: Record<(typeof LEVELS)[number], number>): number[] =>
  LEVELS.map((level) => counts[level]);

/** For each series, the list of its findings that match the filter. */
export const linksOf = (filter: Filter): string[] =>
  Object.values(SEVERITIES).map((severity) => listLink({ ...filter, severity }));
