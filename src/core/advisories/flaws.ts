import { DAY_MS } from '../model/units.js';
import type { Advisory } from './advisory.js';
import { cveKey } from './cve-table.js';
import { holds, type ParsedInterval, parseInterval, type Scheme } from './version-intervals.js';

/** A record, with the version scheme of the ecosystem that it was read for. */
export interface FlawRecord {
  readonly advisory: Advisory;
  readonly scheme: Scheme;
}

/** The records that describe one flaw. */
export interface Flaw<Member extends FlawRecord = FlawRecord> {
  /** Oldest first, so that a record published later does not rename the flaw. */
  readonly members: readonly Member[];
  /** The ids that name this flaw and no other. */
  readonly ids: readonly string[];
  /** The CVEs that its records list although they name another flaw, or may do so. */
  readonly sharedCves: readonly string[];
}

const DUPLICATE_TITLE = /^duplicate advisory\b/i;

/**
 * OSV's aliases join true duplicates, but also a flaw and the later one that got past its fix, and then give every id
 * to both. This tells the two cases apart, so that a decision about one flaw never hides another.
 */
export function flawsOf<Member extends FlawRecord>(records: readonly Member[]): Flaw<Member>[] {
  return groupByAliases(records).flatMap((group) => {
    const listed = listedBy(group);
    const cves = listed.filter(isCve);
    const parts = splitByFix(group, cves.length > 1);
    // A record of another package cannot be compared here. If there are several CVEs, it counts as another flaw.
    const absent = cves.length > 1 ? listed.filter((id) => isAbsentSibling(id, group)) : [];
    const ownerOf = (id: string): readonly Member[] | undefined => {
      if (absent.includes(id)) return undefined;
      const named = parts.find((part) => part.some(({ advisory }) => advisory.id === id));
      if (named) return named;
      const claimants = parts.filter((part) => listedBy(part).includes(id));
      if (!isCve(id)) return claimants[0];
      const citing = claimants.filter((part) => citedBy(part).includes(id));
      const owner = (citing.length > 0 ? citing : claimants).sort((a, b) => yearsApart(id, a) - yearsApart(id, b))[0];
      return owner && (absent.length === 0 || isSurelyOwn(id, owner, cves)) ? owner : undefined;
    };
    const owners = new Map(listed.map((id) => [id, ownerOf(id)]));
    return parts.map((members) => ({
      members,
      ids: listed.filter((id) => owners.get(id) === members),
      sharedCves: listedBy(members).filter((id) => isCve(id) && owners.get(id) !== members),
    }));
  });
}

/** `aliases` is symmetric and transitive: a group is everything that can be reached through shared ids. */
function groupByAliases<Member extends FlawRecord>(records: readonly Member[]): Member[][] {
  const holders = new Map<string, Member[]>();
  for (const record of records) {
    for (const id of idsOf(record)) holders.set(id, [...(holders.get(id) ?? []), record]);
  }
  const groups: Member[][] = [];
  const placed = new Set<Member>();
  for (const start of records) {
    if (placed.has(start)) continue;
    const ids = new Set(idsOf(start));
    const group: Member[] = [];
    // A Set's iterator also visits what is added on the way.
    for (const id of ids) {
      for (const record of holders.get(id) ?? []) {
        if (placed.has(record)) continue;
        placed.add(record);
        group.push(record);
        for (const alias of idsOf(record)) ids.add(alias);
      }
    }
    groups.push(group.sort(byAge));
  }
  return groups;
}

/** Takes and gives records oldest first. */
function splitByFix<Member extends FlawRecord>(group: readonly Member[], severalCves: boolean): Member[][] {
  const parts: [Member, ...Member[]][] = [];
  // A copy has to find its original among the parts, even where it was published first.
  for (const record of group.toSorted((a, b) => Number(isCopy(a)) - Number(isCopy(b)))) {
    const part =
      parts.find((each) => each.some(({ advisory }) => advisory.id === record.advisory.id)) ??
      parts.find(([first]) => hasSameFixes(first, record) ?? !severalCves) ??
      parts.find(([first]) => isRetelling(first.advisory, record.advisory, severalCves) || isCopy(record));
    if (part) part.push(record);
    else parts.push([record]);
  }
  for (const part of parts) part.sort(byAge);
  return parts.sort(([a], [b]) => byAge(a, b));
}

/** Whether the later record brings no fix of its own, in any package. Undefined when the two share no package. */
function hasSameFixes(earlier: FlawRecord, later: FlawRecord): boolean | undefined {
  const { scheme } = later;
  if (earlier.scheme !== scheme) return undefined;
  const known = new Map(earlier.advisory.affected.map(([name, intervals]) => [name, intervals]));
  const shared = later.advisory.affected.filter(([name]) => known.has(name));
  if (shared.length === 0) return undefined;
  return shared.every(([name, intervals]) => {
    const others = (known.get(name) ?? []).map((interval) => parseInterval(scheme, interval));
    return others.length === 0 || intervals.every((each) => endsWithin(scheme, parseInterval(scheme, each), others));
  });
}

function endsWithin(scheme: Scheme, { to, end }: ParsedInterval, others: readonly ParsedInterval[]): boolean {
  return others.some((other) => {
    if (!to) return !other.to;
    if (end !== 'fixed' && holds(scheme, other, to)) return true;
    return end !== 'through' && other.end !== 'through' && !!other.to && scheme.compare(other.to, to) === 0;
  });
}

/** Two accounts of one flaw can disagree about its versions. One database that publishes again means a new flaw. */
function isRetelling(earlier: Advisory, later: Advisory, severalCves: boolean): boolean {
  if (earlier.malicious && later.malicious) return true;
  return (
    !severalCves && (databaseOf(earlier.id) !== databaseOf(later.id) || earlier.publishedDay === later.publishedDay)
  );
}

function isCopy({ advisory }: FlawRecord): boolean {
  return DUPLICATE_TITLE.test(advisory.summary) || databaseOf(advisory.id) === 'MAL';
}

function isAbsentSibling(id: string, group: readonly FlawRecord[]): boolean {
  return (
    !isCve(id) &&
    group.every(({ advisory }) => advisory.id !== id) &&
    group.some(({ advisory }) => !advisory.malicious && databaseOf(advisory.id) === databaseOf(id))
  );
}

/** Where a CVE may belong to a record that is not at hand, a flaw keeps those it cites, or else the one nearest in time. */
function isSurelyOwn(cve: string, members: readonly FlawRecord[], cves: readonly string[]): boolean {
  const cited = citedBy(members);
  if (cited.length > 0) return cited.includes(cve);
  return cves.every((other) => other === cve || yearsApart(other, members) > yearsApart(cve, members));
}

function yearsApart(cve: string, [first]: readonly FlawRecord[]): number {
  const published = new Date((first?.advisory.publishedDay ?? 0) * DAY_MS).getUTCFullYear();
  return Math.abs(Number(cve.split('-')[1]) - published);
}

function byAge({ advisory: a }: FlawRecord, { advisory: b }: FlawRecord): number {
  return a.publishedDay - b.publishedDay || byId(a, b);
}

export function byId(a: { id: string }, b: { id: string }): number {
  return a.id < b.id ? -1 : Number(a.id > b.id);
}

const idsOf = ({ advisory }: FlawRecord): string[] => [advisory.id, ...advisory.aliases];
const listedBy = (records: readonly FlawRecord[]): string[] => [...new Set(records.flatMap(idsOf))].sort();
const citedBy = (records: readonly FlawRecord[]): string[] =>
  records.flatMap(({ advisory }) => advisory.citedCves ?? []);
const isCve = (id: string): boolean => cveKey(id) !== undefined;
const databaseOf = (id: string): string | undefined => id.split('-', 1)[0];
