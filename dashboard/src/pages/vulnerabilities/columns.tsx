import { Clock } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { Badge, plural, Row, SeverityBadge, Time, TriageBadge, type Column } from '../../ui';
import { STATES } from './filter';
import type { Finding } from './queries';
import { Threats } from './Threats';
import styles from './vulnerabilities.module.css';

export const findingKey = ({ findingId }: Finding): string => findingId;

export const VULNERABILITY: Column<Finding> = {
  header: 'Vulnerability',
  width: '34%',
  cell: (finding) => (
    <>
      <Row>
        <Link className="mono" to={`/vulnerabilities/${encodeURIComponent(finding.id)}`}>
          {finding.id}
        </Link>
        <Threats of={finding} />
      </Row>
      <div className={styles.summary} title={finding.summary}>
        {finding.summary}
      </div>
    </>
  ),
};

export const SEVERITY: Column<Finding> = {
  header: 'Severity',
  cell: ({ severity }) => <SeverityBadge severity={severity} />,
};

function remedyOf({ status, malicious, fixedVersion }: Finding): ReactNode {
  if (status !== 'open') return null;
  if (malicious && !fixedVersion) return 'Remove it';
  return fixedVersion ? (
    <>
      Fixed in <span className="mono">{fixedVersion}</span>
    </>
  ) : (
    'No fix yet'
  );
}

export const PACKAGE: Column<Finding> = {
  header: 'Package',
  cell: (finding) => (
    <>
      <div className="mono">
        {finding.package} <span className="muted">{finding.version}</span>
      </div>
      <div className={styles.remedy}>
        {remedyOf(finding)}
        {finding.status === 'open' && [finding.direct === false && ' · transitive', finding.dev && ' · dev']}
      </div>
    </>
  ),
};

export const PROJECT: Column<Finding> = {
  header: 'Project',
  cell: ({ projectId, projectName }) => <Link to={`/projects/${projectId}`}>{projectName}</Link>,
};

function stateOf({ status, triage, overdue }: Finding): ReactNode {
  if (status !== 'open') return <Badge>{STATES[status]}</Badge>;
  return (
    <>
      {overdue && (
        <Badge tone="warning" icon={Clock}>
          Overdue
        </Badge>
      )}
      {triage && triage.state !== 'open' && <TriageBadge state={triage.state} />}
    </>
  );
}

export const AGE: Column<Finding> = {
  header: 'Age',
  cell: (finding) => (
    <Row gap={1}>
      <span className="nowrap">{finding.ageDays === 0 ? 'Under a day' : plural(finding.ageDays, 'day')}</span>
      {stateOf(finding)}
    </Row>
  ),
};

export const DECISION: Column<Finding> = {
  header: 'Decision',
  width: '30%',
  cell: ({ triage }) =>
    triage ? (
      <>
        <div className={styles.reason}>{triage.reason}</div>
        <div className="muted small">
          {triage.decidedBy}, <Time value={triage.decidedAt} />
          {triage.projectId === null && ', for every project'}
          {triage.package === null && ', for every affected package'}
          {triage.expiresAt && (
            <>
              , until <Time value={triage.expiresAt} format="date" />
            </>
          )}
        </div>
      </>
    ) : (
      <span className="muted">None yet</span>
    ),
};

export const FIXED: Column<Finding> = { header: 'Fixed', cell: ({ fixedAt }) => fixedAt && <Time value={fixedAt} /> };
