import { SEVERITIES, type Severity, type Vulnerability } from '../model/vulnerability.js';
import type { Ecosystem, PackageRef } from '../model/ecosystem.js';

/**
 * `fixed`: every manifest that held the version was read again without it.
 * `removed`: a manifest that held it is no longer scanned.
 * `withdrawn`: the version is still installed, but the advisory no longer names it.
 */
export const FINDING_STATUSES = ['open', 'fixed', 'removed', 'withdrawn'] as const;
export type FindingStatus = (typeof FINDING_STATUSES)[number];

/** One vulnerability in one installed version of one project. Times are milliseconds since 1970. */
export interface Finding extends PackageRef {
  readonly id: string;
  readonly vulnerability: Vulnerability;
  readonly direct: boolean | null;
  readonly dev: boolean | null;
  readonly status: FindingStatus;
  readonly firstSeenAt: number;
  readonly reopenedAt: number | null;
  readonly closedAt: number | null;
}

export interface FindingRef {
  readonly id: string;
  readonly severity: Severity;
  readonly summary: string;
  readonly ecosystem: Ecosystem;
  readonly package: string;
  readonly version: string;
  readonly fixedVersion: string;
}

export interface ScanChanges {
  readonly new: FindingRef[];
  readonly fixed: FindingRef[];
  readonly removed: FindingRef[];
}

const EPSS_STEPS = 100_000;

/** Lower comes first: malware, known exploited, severity, EPSS, then production before development. */
export function urgencyOf({ vulnerability, dev }: Pick<Finding, 'vulnerability' | 'dev'>): number {
  const { malicious, knownExploited, severity, epss } = vulnerability;
  const threat = (malicious ? 0 : 2) + (knownExploited ? 0 : 1);
  const tier = threat * SEVERITIES.length + SEVERITIES.indexOf(severity);
  return (tier * (EPSS_STEPS + 1) + Math.round((1 - (epss ?? 0)) * EPSS_STEPS)) * 2 + (dev ? 1 : 0);
}

export const openedAt = ({ reopenedAt, firstSeenAt }: Finding): number => reopenedAt ?? firstSeenAt;

export function idsOf({ id, aliases }: Pick<Vulnerability, 'id' | 'aliases'>): string[] {
  return [id, ...aliases];
}

/** The most urgent first. */
export function refsOf(findings: readonly Finding[]): FindingRef[] {
  return [...findings]
    .sort((a, b) => urgencyOf(a) - urgencyOf(b))
    .map(({ vulnerability: { id, severity, summary, fixedVersion }, ecosystem, name, version }) => ({
      id,
      severity,
      summary,
      ecosystem,
      package: name,
      version,
      fixedVersion,
    }));
}
