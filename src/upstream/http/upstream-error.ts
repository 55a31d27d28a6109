import { Failure } from '../../core/model/errors.js';

export type UpstreamFault =
  | 'address'
  | 'network'
  | 'timeout'
  | 'cancelled'
  | 'redirect'
  | 'too-large'
  | 'status'
  | 'malformed';

/** A request to another server that failed. The message holds no part of a URL but its origin. */
export class UpstreamError extends Failure {
  override readonly name: string = 'UpstreamError';

  constructor(
    readonly fault: UpstreamFault,
    message: string,
    /** The HTTP status, when that is the fault. */
    readonly status?: number,
  ) {
    super('bad-upstream', message);
  }
}
