import { gunzipSync, gzipSync } from 'node:zlib';
import { Failure } from '../../core/model/errors.js';
import { MEGABYTE } from '../../core/model/units.js';
import type { ExploitationCursor } from './exploitation-sync.js';
import { type FeedName, isExploitation } from './feeds.js';
import type { OsvCursor } from './osv-sync.js';
import { isLive } from './packed-records.js';

/*
 * A service hands its feeds to a command as one gzip file of lines. Each feed begins with a line of JSON that describes
 * it. An ecosystem's records follow, a line each; KEV and EPSS have one line, with their table in base64. The last
 * line marks the end, since the file is many gzip members and would still unzip if it were cut between two.
 */

/** Raise this when an older command could not read the file. */
const FORMAT = 1;
const END = '.';
const MAX_BYTES = 500 * MEGABYTE;

export interface FeedDescription {
  readonly name: FeedName;
  readonly cursor: OsvCursor | ExploitationCursor;
  readonly count: number;
  /** When the service last synced it, in milliseconds since 1970. */
  readonly syncedAt: number;
}

export interface DownloadedFeed extends FeedDescription {
  readonly lines: string[];
}

/** Gives the part of the file that goes before a feed's gzipped lines. */
export function zipDescription({ name, cursor, count, syncedAt }: FeedDescription): Buffer {
  return gzipSync(`${JSON.stringify({ format: FORMAT, name, cursor, count, syncedAt })}\n`);
}

export function zipEnd(): Buffer {
  return gzipSync(`${END}\n`);
}

/** Throws a `Failure` unless the file is whole. */
export function readFeedDownload(file: Buffer): DownloadedFeed[] {
  const feeds: (DownloadedFeed & { readonly format: unknown })[] = [];
  let hasEnded = false;
  try {
    for (const line of gunzipSync(file, { maxOutputLength: MAX_BYTES }).toString().split('\n').slice(0, -1)) {
      hasEnded = line === END;
      if (line.startsWith('{')) feeds.push({ ...(JSON.parse(line) as (typeof feeds)[number]), lines: [] });
      else if (!hasEnded) feeds.at(-1)?.lines.push(line);
    }
  } catch {
    throw new Failure(
      'bad-upstream',
      "The download is cut off or damaged, or is not Lockwarden's. Try again, or check LOCKWARDEN_URL.",
    );
  }
  if (feeds.some(({ format }) => format !== FORMAT)) {
    throw new Failure('bad-upstream', "The download has another format. Use the service's version of the command.");
  }
  const isWhole = ({ name, lines, count }: DownloadedFeed): boolean =>
    isExploitation(name) ? lines.length === 1 : lines.filter(isLive).length === count;
  if (!hasEnded || !feeds.every(isWhole)) throw new Failure('bad-upstream', 'The download is incomplete. Try again.');
  return feeds;
}
