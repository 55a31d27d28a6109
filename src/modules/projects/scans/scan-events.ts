import { SEVERITIES } from '../../../core/advisories/vulnerability.js';
import type { AuditResult } from '../../../core/audit/audit-result.js';
import {
  MAX_EVENT_ENTRIES,
  type EventFinding,
  type ScanCompleted,
  type ServiceEvent,
} from '../../../core/events/events.js';
import type { PolicyResult } from '../../../core/policy/policy-result.js';
import { packageOf, suppresses, type TriageLookup } from '../../../core/triage/triage.js';

const DIGEST_ENTRIES = 10;

interface CompletedScan extends Pick<ScanCompleted, 'projectId' | 'projectName' | 'scanId' | 'dashboardUrl'> {
  readonly ref: string;
  readonly result: AuditResult;
  readonly policy: PolicyResult | undefined;
  readonly triage: TriageLookup;
}

export function eventsOf({ ref, result, policy, triage, ...names }: CompletedScan): ServiceEvent[] {
  const {
    grade,
    score,
    complete,
    criticalCount: critical,
    highCount: high,
    moderateCount: medium,
    lowCount: low,
  } = result;
  const data = { ...names, grade, score, vulnerabilities: { critical, high, medium, low } };
  const suppressed = result.reports.flatMap((report) =>
    report.enrichedVulnerabilities.filter((each) => suppresses(triage(each, packageOf(report)))),
  ).length;
  const digest = { worst: worstOf(result, triage), complete, suppressed, ref };
  const events: ServiceEvent[] = [{ event: 'scan.completed', data, digest }];
  if (policy && !policy.passed) {
    const violations = policy.violations.slice(0, MAX_EVENT_ENTRIES);
    events.push({ event: 'policy.failed', data: { ...data, violations }, digest });
  }
  return events;
}

function worstOf({ reports }: AuditResult, triage: TriageLookup): EventFinding[] {
  return reports
    .flatMap((report) => report.enrichedVulnerabilities.map((found) => ({ report, found })))
    .filter(({ report, found }) => !suppresses(triage(found, packageOf(report))))
    .sort(
      ({ found: a }, { found: b }) =>
        Number(b.malicious) - Number(a.malicious) ||
        Number(b.knownExploited) - Number(a.knownExploited) ||
        SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
    )
    .slice(0, DIGEST_ENTRIES)
    .map(({ report, found: { id, severity, summary, fixedVersion } }) => ({
      id,
      severity,
      summary,
      package: report.id,
      version: report.installedVersion,
      fixedVersion,
    }));
}
