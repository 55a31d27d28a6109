import type { Vulnerability } from '../advisories/vulnerability.js';
import type { PackageReport, Warning } from '../audit/audit-result.js';
import { nameKey } from '../ecosystem.js';
import { listSome } from '../manifests/excerpt.js';
import { suppresses, type TriageLookup } from '../triage/triage.js';
import type { IgnoredVulnerability } from './policy-result.js';
import type { Ignore, Policy } from './read-policy.js';

const DAY_MS = 86_400_000;

export interface Finding {
  readonly report: PackageReport;
  readonly vulnerability: Vulnerability;
}

export interface Sifted {
  readonly counted: readonly Finding[];
  readonly ignored: readonly IgnoredVulnerability[];
  readonly warnings: readonly Warning[];
}

type Excuse = Pick<IgnoredVulnerability, 'by' | 'reason' | 'expires'>;

/** Parts the vulnerabilities that the rules count from those that an ignore, triage or `ignoreDev` excuses. */
export function siftFindings(
  reports: readonly PackageReport[],
  policy: Policy,
  now: number,
  triage: TriageLookup | undefined,
): Sifted {
  const byId = new Map<string, Ignore[]>();
  const expired: string[] = [];
  for (const ignore of policy.ignore ?? []) {
    const key = ignore.id.toLowerCase();
    if (ignore.expires && now >= Date.parse(ignore.expires) + DAY_MS) expired.push(`${ignore.id} (${ignore.expires})`);
    else if (!byId.get(key)?.push(ignore)) byId.set(key, [ignore]);
  }

  const excuseFor = ({ id, ecosystem, dev }: PackageReport, vulnerability: Vulnerability): Excuse | undefined => {
    const ignore = [vulnerability.id, ...vulnerability.aliases]
      .flatMap((each) => byId.get(each.toLowerCase()) ?? [])
      .find((each) => each.package === undefined || nameKey(ecosystem, each.package) === nameKey(ecosystem, id));
    if (ignore) return { by: 'ignore', reason: ignore.reason, ...(ignore.expires && { expires: ignore.expires }) };
    const decision = triage?.(vulnerability, { ecosystem, name: id });
    if (decision && suppresses(decision)) {
      return { by: 'triage', reason: decision.reason, ...(decision.expiresAt && { expires: decision.expiresAt }) };
    }
    // Malware runs when it is installed, whether or not it ships.
    const isDevOnly = policy.ignoreDev && dev === true && !vulnerability.malicious;
    return isDevOnly ? { by: 'ignoreDev', reason: 'A development dependency.' } : undefined;
  };

  const counted: Finding[] = [];
  const ignored: IgnoredVulnerability[] = [];
  for (const report of reports) {
    for (const vulnerability of report.enrichedVulnerabilities) {
      const excuse = excuseFor(report, vulnerability);
      if (!excuse) counted.push({ report, vulnerability });
      else ignored.push({ id: vulnerability.id, package: report.id, version: report.installedVersion, ...excuse });
    }
  }
  const message = `These ignores have expired and no longer apply: ${listSome(expired)}. Renew or remove them.`;
  return { counted, ignored, warnings: expired.length > 0 ? [{ code: 'expired-ignores', message }] : [] };
}
