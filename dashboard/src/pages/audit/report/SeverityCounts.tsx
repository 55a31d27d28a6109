import type { ReactNode } from 'react';
import type { Schemas } from '../../../api';
import { Row, SeverityBadge } from '../../../ui';

type Counts = Schemas['BySeverityDto'];
type ScanCounts = Readonly<Record<'criticalCount' | 'highCount' | 'moderateCount' | 'lowCount', number | null>>;

export const totalOf = ({ critical, high, moderate, low }: Counts): number => critical + high + moderate + low;

export const countsOf = (scan: ScanCounts): Counts => ({
  critical: scan.criticalCount ?? 0,
  high: scan.highCount ?? 0,
  moderate: scan.moderateCount ?? 0,
  low: scan.lowCount ?? 0,
});

/** A badge for each severity that occurs. */
export function SeverityCounts({
  of,
  complete,
  suppressed = 0,
}: {
  of: Counts;
  complete: boolean;
  suppressed?: number;
}): ReactNode {
  const counts = { Critical: of.critical, High: of.high, Moderate: of.moderate, Low: of.low };
  const found = Object.entries(counts).flatMap(([severity, count]) =>
    count ? <SeverityBadge key={severity} severity={severity} count={count} /> : [],
  );
  if (found.length + suppressed === 0) {
    return <span className="muted">{complete ? 'None known' : 'None in what was checked'}</span>;
  }
  return (
    <Row gap={1}>
      {found}
      {suppressed > 0 && <span className="muted small">{suppressed} suppressed</span>}
    </Row>
  );
}
