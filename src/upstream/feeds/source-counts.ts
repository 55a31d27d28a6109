/** These are counted apart, because malware is nearly all of the npm export, and would hide the loss of every other advisory. */
export const ADVISORY_SOURCES = ['GHSA', 'MAL', 'other'] as const;
export type AdvisorySource = (typeof ADVISORY_SOURCES)[number];

/** Live advisories of one ecosystem. */
export type SourceCounts = Record<AdvisorySource, number>;

export function advisorySourceOf(id: string): AdvisorySource {
  return ADVISORY_SOURCES.find((source) => id.startsWith(`${source}-`)) ?? 'other';
}

/** Takes ids, or lines that begin with them. */
export function countBySource(ids: Iterable<string>): SourceCounts {
  const counts = { GHSA: 0, MAL: 0, other: 0 };
  for (const id of ids) counts[advisorySourceOf(id)]++;
  return counts;
}

export function totalOf(counts: SourceCounts): number {
  return ADVISORY_SOURCES.reduce((sum, source) => sum + counts[source], 0);
}
