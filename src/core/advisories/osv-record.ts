// https://ossf.github.io/osv-schema/
import type { EcosystemDefinition } from '../model/ecosystem.js';
import { Failure } from '../model/errors.js';
import { DAY_MS } from '../model/units.js';
import type { Advisory, AdvisoryDetails, AffectedPackage, Interval } from './advisory.js';
import { EVENT_KINDS, intervalsOf, type OsvEvent } from './osv-ranges.js';
import { bestCvss, severityOfCvss, severityOfLabel } from './severity.js';
import { SEVERITIES } from '../model/vulnerability.js';

/** Raise this when a record would be read differently: stored advisories are then imported again. */
export const READER_VERSION = 3;

interface Revision {
  readonly id: string;
  /** Milliseconds since 1970; 0 when the record does not say. */
  readonly modified: number;
}

/** What one record means for one ecosystem. `unrelated` names none of its packages. */
export type OsvReading =
  | (Revision & { readonly status: 'live'; readonly advisory: Advisory; readonly details: () => AdvisoryDetails })
  | (Revision & { readonly status: 'withdrawn' | 'unrelated' });

type Fields = Readonly<Record<string, unknown>>;

const MAX_SUMMARY_LENGTH = 300;
const ID = /^[a-z\d][\w.:-]{0,127}$/i;
const PACKAGE_NAME = /^[^\p{Cc}\p{Cs}]{1,512}$/u;
const CVE_PAGE = /^https?:\/\/nvd\.nist\.gov\/vuln\/detail\/(CVE-[\d-]+)/;
const MALWARE_CWE = 'CWE-506';
// Some of GitHub's older malware advisories lack the CWE, and are known only by these fixed titles.
const MALWARE_TITLE = /^(malicious (package|code) in|(embedded )?malware in) \S+$|^\S+ is malware$/i;

export function isAdvisoryId(text: string): boolean {
  return ID.test(text);
}

/** Undefined when no package can have that name. */
export function packageKeyOf(ecosystem: EcosystemDefinition, name: string): string | undefined {
  const key = ecosystem.nameKey(name.trim());
  return PACKAGE_NAME.test(key) ? key : undefined;
}

/** Throws a `Failure` when the record cannot be used. An odd field that matching does not need is passed over. */
export function readOsvRecord(value: unknown, ecosystem: EcosystemDefinition): OsvReading {
  const record = fieldsOf(value);
  const { id } = record;
  if (typeof id !== 'string' || !isAdvisoryId(id)) throw new Failure('invalid', 'The record has no valid id.');
  const modified = timeOf(record.modified) ?? 0;
  if (timeOf(record.withdrawn) !== undefined) return { id, modified, status: 'withdrawn' };

  const entries = requiredList(record.affected, 'affected')
    .map(fieldsOf)
    .filter((entry) => textOf(fieldsOf(entry.package).ecosystem).toLowerCase() === ecosystem.osvName.toLowerCase());
  if (entries.length === 0) return { id, modified, status: 'unrelated' };

  const published = timeOf(record.published);
  const summary = summaryOf(record) || id;
  const cwes = cwesOf([record, ...entries]);
  const malicious = id.startsWith('MAL-') || cwes.includes(MALWARE_CWE) || MALWARE_TITLE.test(summary);
  const { severity, cvss } = ratingOf(record, entries);
  const aliases = [...new Set(textsOf(record.aliases))].filter((alias) => alias !== id && isAdvisoryId(alias));
  const advisory: Advisory = {
    id,
    publishedDay: Math.floor((published ?? 0) / DAY_MS),
    severity: malicious ? 'Critical' : severity,
    malicious,
    summary,
    aliases,
    cvss,
    cwes,
    affected: affectedOf(entries, ecosystem),
    citedCves: citedCvesOf(aliases, record),
  };
  return { id, modified, status: 'live', advisory, details: () => detailsOf(record, published) };
}

function citedCvesOf(aliases: readonly string[], record: Fields): string[] | undefined {
  if (aliases.length < 2) return undefined;
  const linked = new Set(detailsOf(record, undefined).references.map(({ url }) => CVE_PAGE.exec(url)?.[1]));
  const cited = aliases.filter((alias) => linked.has(alias));
  return cited.length > 0 ? cited : undefined;
}

function affectedOf(entries: readonly Fields[], ecosystem: EcosystemDefinition): AffectedPackage[] {
  const byName = new Map<string, Interval[][]>();
  const partial = new Set<string>();
  for (const entry of entries) {
    const name = packageKeyOf(ecosystem, textOf(fieldsOf(entry.package).name));
    if (name === undefined) throw new Failure('invalid', 'An affected package has no valid name.');
    const ranges = requiredList(entry.ranges ?? [], 'ranges')
      .map(fieldsOf)
      .filter((range) => range.type !== 'GIT')
      .map((range) => requiredList(range.events, 'events').flatMap(eventsOf));
    const versions = textsOf(requiredList(entry.versions ?? [], 'versions'));
    const lastKnown = textOf(fieldsOf(entry.database_specific).last_known_affected_version_range);
    const lists = byName.get(name) ?? [];
    const intervals = intervalsOf(ecosystem.versions, { ranges, versions, lastKnown });
    if (ranges.length === 0 && intervals.length === 0) partial.add(name);
    lists.push(intervals);
    byName.set(name, lists);
  }
  return [...byName].map(([name, lists]) => (partial.has(name) ? [name, lists.flat(), true] : [name, lists.flat()]));
}

function eventsOf(value: unknown): OsvEvent[] {
  const event = fieldsOf(value);
  return EVENT_KINDS.filter((kind) => event[kind] != null).map((kind) => ({ kind, version: textOf(event[kind]) }));
}

function ratingOf(record: Fields, entries: readonly Fields[]): Pick<Advisory, 'severity' | 'cvss'> {
  const labelOf = (holder: unknown): Advisory['severity'] => severityOfLabel(textOf(fieldsOf(holder).severity)) ?? null;
  const entryLabels = entries.flatMap((entry) => [entry.database_specific, entry.ecosystem_specific]).map(labelOf);
  const label = labelOf(record.database_specific) ?? SEVERITIES.find((severity) => entryLabels.includes(severity));
  const ratings = [record, ...entries].flatMap((holder) => listOf(holder.severity)).map(fieldsOf);
  const cvss = bestCvss(
    ratings.filter(({ type }) => textOf(type).startsWith('CVSS')).map(({ score }) => textOf(score)),
  );
  return { severity: label ?? (cvss && severityOfCvss(cvss)), cvss };
}

function cwesOf(holders: readonly Fields[]): string[] {
  const named = holders
    .map((holder) => fieldsOf(holder.database_specific))
    .flatMap(({ cwe_ids, cwes }) => [...textsOf(cwe_ids), ...listOf(cwes).map((cwe) => textOf(fieldsOf(cwe).cweId))]);
  return [...new Set(named)].filter((cwe) => /^CWE-\d{1,6}$/.test(cwe));
}

function summaryOf({ summary, details }: Fields): string {
  const text = textOf(summary).trim() || (/^[^#\s].*/m.exec(textOf(details))?.[0] ?? '');
  const line = text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  const short = line.length > MAX_SUMMARY_LENGTH ? `${line.slice(0, MAX_SUMMARY_LENGTH - 1)}…` : line;
  // PostgreSQL's JSON refuses half a surrogate pair.
  return short.replace(/\p{Cs}/gu, '');
}

function detailsOf(record: Fields, published: number | undefined): AdvisoryDetails {
  return {
    publishedAt: published === undefined ? null : new Date(published).toISOString(),
    details: textOf(record.details),
    references: listOf(record.references)
      .map(fieldsOf)
      .map(({ type, url }) => ({ type: textOf(type), url: textOf(url) }))
      .filter(({ url }) => /^https?:\/\//i.test(url)),
  };
}

function timeOf(value: unknown): number | undefined {
  // Some writers give an unset time as the year 1.
  const time = /^\d{4}-/.test(textOf(value)) ? Date.parse(textOf(value)) : NaN;
  return time > 0 ? time : undefined;
}

function requiredList(value: unknown, name: string): readonly unknown[] {
  if (!Array.isArray(value)) throw new Failure('invalid', `"${name}" is not a list.`);
  return value;
}

const fieldsOf = (value: unknown): Fields => (typeof value === 'object' && value !== null ? (value as Fields) : {});
const listOf = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);
const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');
const textsOf = (value: unknown): string[] => listOf(value).filter((item) => typeof item === 'string');
