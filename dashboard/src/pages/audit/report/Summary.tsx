import type { ReactNode } from 'react';
import type { Schemas } from '../../../api';
import { Badge, Card, Facts, formatNumber, Grade, plural, Row, Stack, Time } from '../../../ui';
import { describeLicenses } from './license-issues';
import { CurrentVerdict, PolicyBadge } from './Policy';
import styles from './Report.module.css';
import { countsOf, SeverityCounts, totalOf } from './SeverityCounts';

interface Props {
  result: Schemas['AuditResultDto'];
  policy?: Schemas['PolicyResultDto'];
  changes?: Schemas['ScanChangesDto'];
  current?: Schemas['CurrentStateDto'];
  /** The project's state has changed since this result. */
  superseded: boolean;
  complete: boolean;
}

function describeChanges({ new: opened, fixed, removed }: Schemas['ScanChangesDto']): string {
  const rest = removed.length > 0 ? `, ${formatNumber(removed.length)} no longer scanned` : '';
  return `${formatNumber(opened.length)} new, ${formatNumber(fixed.length)} fixed${rest}`;
}

export function Summary({ result, policy, changes, current, superseded, complete }: Props): ReactNode {
  const { packageCount, advisories } = result;
  const { grade, score } = current ?? result;
  const counts = current?.vulnerabilities ?? countsOf(result);
  const affected = result.reports.filter((report) => report.enrichedVulnerabilities.length > 0).length;
  const among = `${affected > 0 && !superseded ? `${formatNumber(affected)} of ` : ''}${plural(packageCount, 'package')}`;
  return (
    <Card>
      <Stack>
        <div className={styles.verdict}>
          <Grade grade={grade} complete={complete} size="lg" />
          <Stack gap={1}>
            <Row>
              <h2>
                {plural(totalOf(counts), 'vulnerability', 'vulnerabilities')} in {among}
              </h2>
              {!complete && <Badge tone="warning">Incomplete</Badge>}
            </Row>
            <SeverityCounts of={counts} complete={complete} suppressed={current?.suppressed} />
          </Stack>
        </div>
        <Facts
          items={{
            Score: `${result.complete ? '' : 'At most '}${score} of 100`,
            Policy: current ? (
              <CurrentVerdict current={current} />
            ) : (
              <PolicyBadge passed={policy?.passed} complete={complete} />
            ),
            [superseded ? 'Changes in the scan' : 'Changes']: changes && describeChanges(changes),
            Licences: describeLicenses(result, policy),
            Typosquats: `${formatNumber(result.typosquatWarnings.length)} suspected`,
            'Newest advisory': <Time value={advisories.newestAt} format="date" fallback="Unknown" />,
          }}
        />
      </Stack>
    </Card>
  );
}
