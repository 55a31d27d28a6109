import { Failure } from '../../core/model/errors.js';
import { MEGABYTE } from '../../core/model/units.js';

export type GitFault =
  | 'unreachable'
  | 'refused-address'
  | 'not-found'
  | 'credentials-refused'
  | 'no-such-branch'
  | 'not-a-git-server'
  | 'too-large'
  | 'too-slow'
  | 'cancelled'
  | 'damaged';

/** The message never quotes the server, which could repeat the token. */
export class GitFailure extends Failure {
  constructor(
    readonly fault: GitFault,
    message: string,
  ) {
    super('bad-upstream', message, fault);
  }
}

export const megabytes = (bytes: number): string => `${Number((bytes / MEGABYTE).toPrecision(4))} MB`;

export const tooLarge = (how: string): GitFailure =>
  new GitFailure('too-large', `The repository is too large: ${how}.`);

export const damaged = (): GitFailure =>
  new GitFailure('damaged', "The repository's server sent incomplete or damaged git data.");
