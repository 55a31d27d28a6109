import type { AuditResult } from '../../core/audit/audit-result.js';
import { judgeFiles, withPolicyGaps, type JudgedFiles } from '../../core/policy/judge-files.js';
import type { PolicyResult } from '../../core/policy/policy-result.js';
import type { Examined } from './helper/lent-sources.js';

export interface JudgedAudit extends AuditResult {
  /** Only when the request holds a `.service.yml`. */
  readonly policy?: PolicyResult;
}

export function judgeAudit(files: JudgedFiles, { result: audited, exploitationLoaded }: Examined): JudgedAudit {
  const result = withPolicyGaps(files, audited);
  const policy = judgeFiles(files, result, { now: Date.now(), exploitationLoaded });
  return policy ? { ...result, policy } : result;
}
