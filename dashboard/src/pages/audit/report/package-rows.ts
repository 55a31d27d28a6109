import type { Schemas } from '../../../api';

export type Package = Schemas['PackageReportDto'];
export type Vulnerability = Schemas['VulnerabilityDto'];
export type Severity = Vulnerability['severity'];

export const SEVERITIES: readonly Severity[] = ['Critical', 'High', 'Moderate', 'Low'];

export interface PackageRow {
  readonly key: string;
  readonly report: Package;
  /** The package's vulnerabilities, worst first. */
  readonly vulnerabilities: readonly Vulnerability[];
  readonly malicious: boolean;
  readonly exploited: boolean;
  readonly searchText: string;
}

export interface PackageFilter {
  readonly text: string;
  readonly severity: string;
  readonly kind: string;
  readonly license: string;
}

/** A package whose kind the manifest does not state stays in view, because hiding it could hide a finding. */
export const KINDS: readonly { value: string; label: string; keeps: (report: Package) => boolean }[] = [
  { value: 'direct', label: 'Direct', keeps: ({ direct }) => direct !== false },
  { value: 'transitive', label: 'Transitive', keeps: ({ direct }) => direct !== true },
  { value: 'production', label: 'Production', keeps: ({ dev }) => dev !== true },
  { value: 'development', label: 'Development', keeps: ({ dev }) => dev !== false },
  { value: 'deprecated', label: 'Deprecated', keeps: ({ deprecated }) => deprecated !== null },
];

const rankOf = (vulnerability?: Vulnerability): number =>
  vulnerability ? SEVERITIES.indexOf(vulnerability.severity) : SEVERITIES.length;

function rowOf(report: Package): PackageRow {
  const vulnerabilities = [...report.enrichedVulnerabilities].sort((a, b) => rankOf(a) - rankOf(b));
  const ids = vulnerabilities.flatMap(({ id, aliases }) => [id, ...aliases]);
  return {
    key: `${report.ecosystem}:${report.id}@${report.installedVersion}`,
    report,
    vulnerabilities,
    malicious: vulnerabilities.some(({ malicious }) => malicious),
    exploited: vulnerabilities.some(({ knownExploited }) => knownExploited === true),
    searchText: [`${report.id}@${report.installedVersion}`, ...ids].join(' ').toLowerCase(),
  };
}

/** Returns one row per package, with the most urgent first. */
export function rowsOf(reports: readonly Package[]): PackageRow[] {
  return reports
    .map(rowOf)
    .sort(
      (a, b) =>
        Number(b.malicious) - Number(a.malicious) ||
        Number(b.exploited) - Number(a.exploited) ||
        rankOf(a.vulnerabilities[0]) - rankOf(b.vulnerabilities[0]) ||
        b.vulnerabilities.length - a.vulnerabilities.length ||
        a.report.id.localeCompare(b.report.id),
    );
}

export function filterRows(rows: readonly PackageRow[], filter: PackageFilter): PackageRow[] {
  const words = filter.text.toLowerCase().split(/\s+/);
  const kind = KINDS.find(({ value }) => value === filter.kind);
  return rows.filter(
    ({ report, vulnerabilities, searchText }) =>
      words.every((word) => searchText.includes(word)) &&
      (filter.severity === '' || vulnerabilities.some(({ severity }) => severity === filter.severity)) &&
      (filter.license === '' || report.license === filter.license) &&
      (kind?.keeps(report) ?? true),
  );
}

/** Each licence with its number of packages, the commonest first. */
export function countLicenses(rows: readonly PackageRow[]): [license: string, count: number][] {
  const counts = new Map<string, number>();
  for (const { report } of rows) counts.set(report.license, (counts.get(report.license) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

/** The query parameters that hold a `PackageFilter`. */
export const FILTER_PARAMS = ['q', 'severity', 'kind', 'license'];
