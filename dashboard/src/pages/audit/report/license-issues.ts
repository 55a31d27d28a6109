import type { Schemas } from '../../../api';
import { formatNumber, plural } from '../../../ui';

type Policy = Schemas['PolicyResultDto'];

/** A policy file's licence rules are not among a result's `licenseIssues`, which come from the licence policy alone. */
export function licenseViolations(policy?: Policy): Policy['violations'] {
  return policy?.violations.filter(({ rule }) => rule === 'blockedLicenses' || rule === 'allowedLicenses') ?? [];
}

/** This never says "0 issues" without a licence rule, because no licence was checked then. */
export function describeLicenses({ reports, licenseIssues }: Schemas['AuditResultDto'], policy?: Policy): string {
  const unknown = reports.filter(({ license }) => license === 'unknown').length;
  const violations = licenseViolations(policy).length;
  return [
    licenseIssues.length > 0 && plural(licenseIssues.length, 'issue'),
    violations > 0 && plural(violations, 'policy violation'),
    `${formatNumber(reports.length - unknown)} known`,
    unknown > 0 && `${formatNumber(unknown)} unknown`,
  ]
    .filter(Boolean)
    .join(', ');
}
