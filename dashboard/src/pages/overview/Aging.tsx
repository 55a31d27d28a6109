import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { Card, Facts, plural, QueryState, Stack } from '../../ui';
import { BarChart } from '../../ui/charts/BarChart';
import { describeAges, listLink } from '../vulnerabilities/filter';
import { useAging } from '../vulnerabilities/queries';
import { linksOf, SEVERITY_SERIES, valuesOf } from './severity-series';

export function Aging(): ReactNode {
  const aging = useAging();
  return (
    <Card title="How long they stay open">
      <QueryState query={aging}>
        {({ buckets, overdue, meanDaysToFix, fixed }) => (
          <Stack gap={6}>
            <BarChart
              label="Open vulnerabilities by age"
              series={SEVERITY_SERIES}
              rows={buckets.map((bucket) => {
                const ages = { minAgeDays: bucket.fromDays, maxAgeDays: bucket.toDays ?? undefined };
                return {
                  label: describeAges(ages),
                  values: valuesOf(bucket),
                  to: listLink(ages),
                  links: linksOf(ages),
                };
              })}
            />
            <Facts
              items={{
                'Past their deadline':
                  overdue.total === 0 ? (
                    'None'
                  ) : (
                    <Link to={listLink({ overdue: true })}>{plural(overdue.total, 'finding')}</Link>
                  ),
                'Mean time to fix':
                  meanDaysToFix === null ? (
                    'Nothing fixed yet'
                  ) : (
                    <>
                      {plural(Math.round(meanDaysToFix * 10) / 10, 'day')}, over{' '}
                      <Link to={listLink({ state: 'fixed' })}>{plural(fixed.total, 'fix', 'fixes')}</Link>
                    </>
                  ),
              }}
            />
          </Stack>
        )}
      </QueryState>
    </Card>
  );
}
