import type { Severity, Vulnerability } from '../model/vulnerability.js';

/** How an interval ends: before a version that fixes it, at a version still affected, or before one not known to be a fix. */
export type IntervalEnd = 'fixed' | 'through' | 'below';

/** Affected versions, from `from` inclusive. An empty bound is no bound; any other is valid in its ecosystem. */
export type Interval = readonly [from: string, to?: string, end?: IntervalEnd];

/** A package's name, in the form that `nameKey` gives, and its affected versions. `partial`: an entry for it gave none that can be compared. */
export type AffectedPackage = readonly [name: string, intervals: readonly Interval[], partial?: true];

/** What matching needs of one record in one ecosystem. */
export interface Advisory {
  readonly id: string;
  /** Days since 1970. */
  readonly publishedDay: number;
  /** Null when the record has neither a label nor a CVSS vector. */
  readonly severity: Severity | null;
  readonly malicious: boolean;
  readonly summary: string;
  readonly aliases: readonly string[];
  readonly cvss: Vulnerability['cvss'];
  readonly cwes: readonly string[];
  readonly affected: readonly AffectedPackage[];
  /** Of several aliases, the CVEs whose own page the record links to. OSV copies aliases between records, but not links. */
  readonly citedCves?: readonly string[];
}

/** What only a reader of one advisory needs. It is stored, but kept out of memory. */
export interface AdvisoryDetails {
  readonly publishedAt: string | null;
  readonly details: string;
  readonly references: readonly { readonly type: string; readonly url: string }[];
}

type Packed = [
  id: Advisory['id'],
  publishedDay: Advisory['publishedDay'],
  severity: Advisory['severity'],
  malicious: Advisory['malicious'],
  summary: Advisory['summary'],
  aliases: Advisory['aliases'],
  cvss: Advisory['cvss'],
  cwes: Advisory['cwes'],
  affected: Advisory['affected'],
  citedCves?: Advisory['citedCves'],
];

/** One short string: several times smaller in memory than the object. This form is stored, so only ever append to it. */
export function packAdvisory(advisory: Advisory): string {
  const { id, publishedDay, severity, malicious, summary, aliases, cvss, cwes, affected, citedCves } = advisory;
  const packed: Packed = [id, publishedDay, severity, malicious, summary, aliases, cvss, cwes, affected];
  if (citedCves) packed.push(citedCves);
  return JSON.stringify(packed);
}

export function unpackAdvisory(text: string): Advisory {
  const [id, publishedDay, severity, malicious, summary, aliases, cvss, cwes, affected, citedCves] = JSON.parse(
    text,
  ) as Packed;
  return { id, publishedDay, severity, malicious, summary, aliases, cvss, cwes, affected, citedCves };
}
