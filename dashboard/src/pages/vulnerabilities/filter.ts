import { useSearchParams } from 'react-router';
import type { paths } from '../../api/schema';
import { ECOSYSTEMS } from '../../definitions';
import { TRIAGE_LABELS } from '../../ui';

export type Filter = Omit<
  NonNullable<paths['/api/vulnerabilities']['get']['parameters']['query']>,
  'limit' | 'cursor' | 'format'
>;

export const SEVERITIES = { Critical: 'Critical', High: 'High', Moderate: 'Moderate', Low: 'Low' };
export const STATES = {
  ...TRIAGE_LABELS,
  suppressed: 'Suppressed',
  unfixed: 'Open or suppressed',
  fixed: 'Fixed',
  removed: 'No longer scanned',
  withdrawn: 'Withdrawn',
  all: 'Any state',
};

/** Reads the filter from the URL, whose parameters are the same as the API's. An unknown choice is ignored. */
export function useFilter(): Filter {
  const [params] = useSearchParams();
  const text = (name: string): string | undefined => params.get(name)?.trim() || undefined;
  const choice = <Choice extends string>(name: string, choices: Record<Choice, string>): Choice | undefined =>
    (Object.keys(choices) as Choice[]).find((each) => each.toLowerCase() === text(name)?.toLowerCase());
  return {
    q: text('q'),
    projectId: text('projectId'),
    package: text('package'),
    severity: choice('severity', SEVERITIES),
    ecosystem: choice('ecosystem', ECOSYSTEMS),
    state: choice('state', STATES),
    overdue: text('overdue') === 'true' || undefined,
  };
}

export function searchOf(filter: Filter): URLSearchParams {
  const entries = Object.entries<Filter[keyof Filter]>(filter);
  return new URLSearchParams(entries.flatMap(([name, value]) => (value ? [[name, String(value)]] : [])));
}

export const listLink = (filter: Filter): string => `/vulnerabilities?${searchOf(filter).toString()}`;
