import type { AuditResult, PackageReport } from '../../core/model/audit-result.js';
import { applyPolicy, withPolicyGaps, type PolicyInput } from '../../core/policy/apply-policy.js';
import type { PolicyResult } from '../../core/policy/policy-result.js';
import { lookupOf, type Suppression } from '../../core/triage/triage.js';
import type { Examined } from './helper/lent-sources.js';

export interface JudgedAudit extends AuditResult {
  /** Only when the request holds a `.service.yml`. */
  readonly policy?: PolicyResult;
  /** Only when the triage of the caller's organization suppresses something. */
  readonly suppressed?: readonly Suppression[];
}

/** What the caller's organization has suppressed in these vulnerable packages. */
export type FindSuppressions = (reports: readonly PackageReport[]) => Promise<Suppression[]>;

export async function judgeAudit(
  files: PolicyInput,
  { result: audited, exploitationLoaded }: Examined,
  findSuppressions?: FindSuppressions,
): Promise<JudgedAudit> {
  const result = withPolicyGaps(files, audited);
  const vulnerable = result.reports.filter((report) => report.enrichedVulnerabilities.length > 0);
  const suppressed = findSuppressions && vulnerable.length > 0 ? await findSuppressions(vulnerable) : [];
  const policy = applyPolicy(files, result, { now: Date.now(), exploitationLoaded, triage: lookupOf(suppressed) });
  return { ...result, ...(policy && { policy }), ...(suppressed[0] && { suppressed }) };
}
