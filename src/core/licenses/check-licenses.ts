import { licenseJudge, unrecognizedLicenses } from './license-policy.js';
import { listSome } from '../model/excerpt.js';
import type { LicensePolicy } from '../model/audit-request.js';
import { UNKNOWN, type LicenseIssue, type PackageReport, type Warning } from '../model/audit-result.js';

export const LICENSES_UNCHECKED = 'licenses-unchecked';

export interface LicenseCheck {
  readonly issues: readonly LicenseIssue[];
  readonly warnings: readonly Warning[];
  /** False when a registry's failure left a package unjudged. */
  readonly complete: boolean;
}

export const isLicenseUnanswered = ({ licenseGap }: PackageReport): boolean => licenseGap === 'registry-unavailable';

export function checkLicenses(reports: readonly PackageReport[], policy: LicensePolicy | undefined): LicenseCheck {
  if (!policy || (policy.mode === 'blocklist' && policy.licenses.length === 0)) {
    return { issues: [], warnings: [], complete: true };
  }
  const judge = licenseJudge(policy);
  const issues: LicenseIssue[] = [];
  for (const report of reports) {
    const { id, installedVersion, license } = report;
    const reason = isLicenseUnanswered(report) ? undefined : judge(license === UNKNOWN ? null : license);
    if (reason !== undefined) issues.push({ id, installedVersion, license, reason });
  }
  const unchecked = uncheckedLicenses(reports);
  const unknown = unknownLicenses(
    reports,
    policy.mode === 'allowlist' ? 'count as issues' : 'pass the blocklist unchecked',
  );
  return { issues, warnings: [...policyWarnings(policy), ...unchecked, ...unknown], complete: unchecked.length === 0 };
}

const namesOf = (reports: readonly PackageReport[]): string => listSome(reports.map(({ id }) => id));

/** The warning that makes an audit incomplete, if a licence rule applies to these packages. */
export function uncheckedLicenses(reports: readonly PackageReport[]): Warning[] {
  const unanswered = reports.filter(isLicenseUnanswered);
  if (unanswered.length === 0) return [];
  const message = `The registry failed or was late, so the licence rules could not judge ${namesOf(unanswered)}. Scan again, since the answers that came are kept. If it lasts, check the registry's address and token, or raise REGISTRY_DEADLINE_MS.`;
  return [{ code: LICENSES_UNCHECKED, message }];
}

/** Tells of the licences that asking again would not bring. */
export function unknownLicenses(reports: readonly PackageReport[], outcome: string): Warning[] {
  const unknown = reports.filter((report) => report.license === UNKNOWN && !isLicenseUnanswered(report));
  if (unknown.length === 0) return [];
  const unasked = unknown.filter(({ licenseGap }) => licenseGap === 'no-registry');
  const undeclared = unknown.filter(({ licenseGap }) => licenseGap === undefined);
  const message = [
    `Packages with no known licence ${outcome}.`,
    unasked.length > 0 &&
      `No registry is set for ${namesOf(unasked)}: set NPM_REGISTRY_URL, NUGET_INDEX_URL or PRIVATE_REGISTRIES.`,
    undeclared.length > 0 && `The registry has no licence for ${namesOf(undeclared)}: look them up yourself.`,
  ];
  return [{ code: 'unknown-licenses', message: message.filter(Boolean).join(' ') }];
}

/** A mistyped entry in a blocklist blocks nothing. */
function policyWarnings(policy: LicensePolicy): Warning[] {
  const entries = unrecognizedLicenses(policy);
  if (entries.length === 0) return [];
  const message = `The licence policy has entries that are not SPDX, and match only a licence written the same way: ${listSome(entries)}. Check their spelling.`;
  return [{ code: 'unrecognized-licenses', message }];
}
