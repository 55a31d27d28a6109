import type { Advisory } from './advisory.js';
import type { Match } from './exploitation.js';
import { byId, type Flaw as FlawOf, type FlawRecord, flawsOf } from './flaws.js';
import {
  holds,
  overlap,
  type ParsedInterval,
  parseInterval,
  parseRange,
  type Scheme,
  type Version,
} from './version-intervals.js';
import { SEVERITIES } from '../model/vulnerability.js';

interface Member extends FlawRecord {
  readonly intervals: readonly ParsedInterval[];
}

type Flaw = FlawOf<Member>;
type Fix = ParsedInterval & { to: Version };

/** All advisories of one package, parsed and grouped for matching. */
export class PackageAdvisories {
  /** Advisories with an entry for this package that gives no version to compare. */
  readonly partialIds: readonly string[];
  private readonly flaws: readonly Flaw[];
  private readonly fixesByFlaw = new Map<Flaw, readonly Fix[]>();
  private safeFixes: readonly Fix[] | undefined;

  constructor(
    private readonly scheme: Scheme,
    name: string,
    advisories: readonly Advisory[],
  ) {
    const members = advisories.map((advisory) => {
      const intervals = advisory.affected.find(([affected]) => affected === name)?.[1] ?? [];
      return { advisory, scheme, intervals: intervals.map((interval) => parseInterval(scheme, interval)) };
    });
    this.partialIds = advisories
      .filter(({ affected }) => affected.some(([each, , partial]) => partial && each === name))
      .map(({ id }) => id)
      .sort();
    this.flaws = flawsOf(members);
  }

  /** Worst first, then by id. */
  match(version: Version): Match[] {
    const found: Match[] = [];
    for (const flaw of this.flaws) {
      const [primary, ...others] = flaw.members.filter((member) => this.affects(member, version));
      if (!primary) continue;
      const matched = [primary, ...others].map(({ advisory }) => advisory);
      found.push(describe(primary.advisory, matched, flaw, this.fixOf(flaw, version)));
    }
    return found.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || byId(a, b));
  }

  /** The flaws of any version in a range, and those whose versions are unknown. No fix is named. */
  within(range: string): Match[] {
    const wanted = parseRange(this.scheme, range);
    const mayAffect = ({ advisory, intervals }: Member): boolean =>
      this.partialIds.includes(advisory.id) ||
      intervals.some((interval) => wanted.some((each) => overlap(this.scheme, interval, each)));
    const found = this.flaws.flatMap((flaw) => {
      const records = flaw.members.filter(mayAffect).map(({ advisory }) => advisory);
      return records[0] ? describe(records[0], records, flaw, '') : [];
    });
    return found.sort(byId);
  }

  /** Whichever versions it is in, so no fix is named. */
  malware(): Match[] {
    const found = this.flaws.flatMap((flaw) => {
      const records = flaw.members.map(({ advisory }) => advisory).filter(({ malicious }) => malicious);
      return records[0] ? describe(records[0], records, flaw, '') : [];
    });
    return found.sort(byId);
  }

  /**
   * The lowest higher version that is free of malware, of every flaw that can be fixed from this version, and of every
   * flaw that could be fixed from there. Null when no upgrade fixes anything.
   */
  recommend(version: Version): string | null {
    const fixable = this.flaws.filter((flaw) => this.fixOf(flaw, version) !== '');
    if (fixable.length === 0) return null;
    this.safeFixes ??= this.fixesIn(this.flaws.flatMap(({ members }) => members)).filter(({ to }) => this.isSafe(to));
    const isClear = ({ to }: Fix): boolean =>
      this.scheme.compare(to, version) > 0 &&
      !fixable.some(({ members }) => members.some((member) => this.affects(member, to)));
    return this.safeFixes.find(isClear)?.toText ?? null;
  }

  private isSafe(version: Version): boolean {
    const isMalware = (member: Member): boolean => member.advisory.malicious && this.affects(member, version);
    return !this.flaws.some((flaw) => flaw.members.some(isMalware) || this.fixOf(flaw, version) !== '');
  }

  /** Lowest first. */
  private fixesIn(members: readonly Member[]): Fix[] {
    return members
      .flatMap(({ intervals }) => intervals)
      .filter((interval): interval is Fix => interval.end === 'fixed' && !!interval.to)
      .sort((a, b) => this.scheme.compare(a.to, b.to));
  }

  private affects({ intervals }: Member, version: Version): boolean {
    return intervals.some((interval) => holds(this.scheme, interval, version));
  }

  /** The fix that closes the version's interval or, where the flaw goes on past it, the first fix that is clear. */
  private fixOf(flaw: Flaw, version: Version): string {
    const { scheme } = this;
    const { members } = flaw;
    let fixes = this.fixesByFlaw.get(flaw);
    if (!fixes) this.fixesByFlaw.set(flaw, (fixes = this.fixesIn(members)));
    const first = fixes.findIndex((interval) => holds(scheme, interval, version));
    if (first < 0) return '';
    return fixes.slice(first).find(({ to }) => !members.some((member) => this.affects(member, to)))?.toText ?? '';
  }
}

/** One vulnerability from the records of a flaw. */
export function describe(
  primary: Advisory,
  matched: Advisory[],
  { ids, sharedCves }: FlawOf,
  fixedVersion: string,
): Match {
  const { id, summary } = primary;
  const severity = SEVERITIES.find((level) => matched.some((advisory) => advisory.severity === level));
  return {
    id,
    severity: severity ?? 'Moderate',
    ...(!severity && { severityAssumed: true }),
    summary,
    fixedVersion,
    aliases: ids.filter((alias) => alias !== id),
    cvss: matched.flatMap(({ cvss }) => cvss ?? []).sort((a, b) => b.score - a.score)[0] ?? null,
    cwes: matched.length === 1 ? primary.cwes : [...new Set(matched.flatMap(({ cwes }) => cwes))],
    url: id.startsWith('GHSA-') ? `https://github.com/advisories/${id}` : `https://osv.dev/vulnerability/${id}`,
    malicious: matched.some(({ malicious }) => malicious),
    knownExploited: null,
    epss: null,
    ...(sharedCves.length > 0 && { sharedCves }),
  };
}
