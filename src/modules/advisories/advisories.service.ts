import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { Injectable } from '@nestjs/common';
import type { AdvisoryDetails } from '../../core/advisories/advisory.js';
import { type FlawRecord, flawsOf } from '../../core/advisories/flaws.js';
import { describe } from '../../core/advisories/package-advisories.js';
import { starterAdvisories } from '../../core/advisories/starter-index.js';
import type { Vulnerability } from '../../core/model/vulnerability.js';
import { DEFINITIONS } from '../../core/ecosystems/index.js';
import { ECOSYSTEMS } from '../../core/ecosystems/lookup.js';
import type { Ecosystem } from '../../core/model/ecosystem.js';
import { Failure } from '../../core/model/errors.js';
import type { PackageName } from '../../core/triage/triage.js';
import { Database } from '../../platform/database/database.js';
import { zipDescription, zipEnd } from '../../upstream/feeds/feed-download.js';
import { isExploitation } from '../../upstream/feeds/feeds.js';
import { advisoryOf } from '../../upstream/feeds/packed-records.js';
import { pagesOf, readBucketRows, recordsNamed } from './advisory-bucket.queries.js';
import { AdvisoryCatalog } from './advisory-catalog.js';
import { readExploitation, readSteadily } from './feed.queries.js';

export type DescribedAdvisory = Vulnerability & AdvisoryDetails & { readonly packages: readonly PackageName[] };

interface DetailedRecord extends FlawRecord {
  readonly ecosystem: Ecosystem;
  readonly details: string | null;
}

const NO_DETAILS: AdvisoryDetails = { publishedAt: null, details: '', references: [] };

/** The ways in which an id may be written in a record: GitHub's end in lower case, most others are in capitals. */
export function spellingsOf(id: string): string[] {
  return [...new Set([id, id.toUpperCase(), id.toLowerCase().replace(/^ghsa-/, 'GHSA-')])];
}

/** Reads advisories from the database: one with the write-up that the advisory files leave out, or all for a download. */
@Injectable()
export class AdvisoriesService {
  private downloading: Promise<Buffer> | undefined;

  constructor(
    private readonly database: Database,
    private readonly catalog: AdvisoryCatalog,
  ) {}

  /** The flaw that an id or alias names. `fixedVersion` is empty, as no version is asked about. */
  async find(id: string): Promise<DescribedAdvisory | undefined> {
    const spellings = spellingsOf(id);
    const isAsked = (each: string): boolean => spellings.includes(each);
    const flaws = flawsOf(await this.recordsAround(spellings));
    const flaw = flaws.find(({ ids }) => ids.some(isAsked)) ?? flaws.find(({ sharedCves }) => sharedCves.some(isAsked));
    const primary = flaw?.members.find(({ advisory }) => isAsked(advisory.id)) ?? flaw?.members[0];
    if (!flaw || !primary) return undefined;
    const advisories = flaw.members.map(({ advisory }) => advisory);
    const [found] = this.catalog.snapshot().withExploitation([describe(primary.advisory, advisories, flaw, '')]);
    const details = primary.details ? (JSON.parse(primary.details) as AdvisoryDetails) : NO_DETAILS;
    const packages = flaw.members.flatMap(({ ecosystem, advisory }) =>
      advisory.affected.map(([name]) => ({ ecosystem, name })),
    );
    return found && { ...found, ...details, packages };
  }

  /** Gives the file that `feed-download.ts` describes. Requests that come together share one. */
  download(): Promise<Buffer> {
    return (this.downloading ??= this.joinFeeds().finally(() => (this.downloading = undefined)));
  }

  private async joinFeeds(): Promise<Buffer> {
    const em = this.database.system();
    const feeds = await readSteadily(em, async ({ name }) => {
      if (isExploitation(name)) {
        return [await promisify(gzip)(`${(await readExploitation(em, name)).toString('base64')}\n`)];
      }
      const parts: Buffer[] = [];
      for (const page of pagesOf()) {
        for (const { lines } of await readBucketRows(em, { ecosystem: name }, page)) parts.push(lines);
      }
      return parts;
    });
    const parts = feeds.flatMap(({ name, cursor, count, syncedAt, content }) =>
      cursor && syncedAt && content ? [zipDescription({ name, cursor, count, syncedAt }), ...content] : [],
    );
    if (parts.length === 0) throw new Failure('conflict', 'The service has not loaded any feed. See /api/health.');
    return Buffer.concat([...parts, zipEnd()]);
  }

  /** Every record that aliases lead to from these ids: it takes them all to tell which flaw an id names. */
  private async recordsAround(spellings: readonly string[]): Promise<DetailedRecord[]> {
    const ids = new Set(spellings);
    let records: DetailedRecord[] = [];
    for (let asked = 0; asked < ids.size;) {
      asked = ids.size;
      records = [];
      for (const ecosystem of ECOSYSTEMS) {
        const scheme = DEFINITIONS[ecosystem].versions;
        for (const { line, details } of await recordsNamed(this.database.system(), ecosystem, [...ids])) {
          records.push({ ecosystem, advisory: advisoryOf(line), scheme, details });
        }
      }
      for (const { advisory } of records) for (const each of [advisory.id, ...advisory.aliases]) ids.add(each);
    }
    if (records.length > 0 || this.catalog.snapshot().status.source !== 'starter') return records;
    return ECOSYSTEMS.flatMap((ecosystem) =>
      starterAdvisories(DEFINITIONS[ecosystem]).map((advisory) => ({
        ecosystem,
        advisory,
        scheme: DEFINITIONS[ecosystem].versions,
        details: null,
      })),
    );
  }
}
