import { Failure } from '../../core/model/errors.js';

const LEAST_SHARE = 0.9;
/** In a small curated feed, this many removals are an ordinary edit. */
const TOLERATED_LOSS = 10;

/** How an operator accepts a feed that has become smaller. */
export interface Acceptance {
  /** Takes the feed whatever its size, and starts the high-water marks again from it. */
  readonly force: boolean;
  /** The command that does so, for a refusal to name. */
  readonly command: string;
}

export interface FeedSize {
  /** The subject of a sentence, such as "The KEV file". */
  readonly feed: string;
  /** What is counted, in the plural. */
  readonly unit: string;
  readonly count: number;
  /** The highest count that the feed has had, from any address. */
  readonly mark: number;
}

export function acceptanceBy(verb: 'sync' | 'import', store: 'service' | 'cache', force = false): Acceptance {
  return { force, command: `lockwarden advisories ${verb === 'sync' ? verb : 'import PATH'} --into ${store} --force` };
}

/**
 * Gives the next high-water mark, or throws. A well-formed feed can still be a partial one, which would hide whatever it
 * lacks. It is compared with the mark and not with the last sync, or a run of small losses would add up unnoticed.
 */
export function nextMark({ feed, unit, count, mark }: FeedSize, { force, command }: Acceptance): number {
  if (force) return count;
  if (count >= mark * LEAST_SHARE || mark - count <= TOLERATED_LOSS) return Math.max(mark, count);
  throw new Failure(
    'bad-upstream',
    `${feed} has ${count} ${unit}, under ${LEAST_SHARE * 100}% of the ${mark} that it has had, so it was refused as ` +
      `partial. Restore the full data or, if this is right, accept it with \`${command}\`.`,
  );
}
