import { HOUR_MS } from '../model/units.js';
import { retryAfterMs } from '../network/http.js';

export const MAX_RETRIES = 3;

const GROWTH = 4;
const JITTER = 0.1;
const MAX_RETRY_AFTER_MS = HOUR_MS;

export interface RetryInput {
  readonly firstWaitMs: number;
  /** The number of retries so far, which is 0 before the first. */
  readonly retriesMade: number;
  /** The receiver's header: seconds, or an HTTP date. */
  readonly retryAfter: string | undefined;
  readonly now: number;
  /** A random number from 0 up to 1. */
  readonly random: number;
}

/** `Retry-After` can lengthen the wait, up to an hour, and never shortens it. */
export function retryWaitMs({ firstWaitMs, retriesMade, retryAfter, now, random }: RetryInput): number {
  const backoff = firstWaitMs * GROWTH ** retriesMade * (1 + JITTER * random);
  return Math.round(Math.max(backoff, requestedWaitMs(retryAfter, now)));
}

/** Returns the wait that a receiver asked for, up to an hour. It is 0 if the header is absent or cannot be read. */
export function requestedWaitMs(header: string | undefined, now: number): number {
  return Math.min(retryAfterMs(header, now) ?? 0, MAX_RETRY_AFTER_MS);
}
