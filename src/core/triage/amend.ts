import { Failure } from '../model/errors.js';
import type { TriageState } from './triage.js';

export interface Terms {
  readonly state: TriageState;
  readonly reason: string;
  readonly expiresAt: Date | null;
}

/** A reason explains one state, and no expiry is carried into or out of the state `open`. */
export function amended(stored: Terms, { state: given, reason, expiresAt }: Partial<Terms>): Terms {
  const state = given ?? stored.state;
  const isAnother = state !== stored.state;
  if (isAnother && !reason) throw new Failure('invalid', 'reason is required with another state.');
  const kept = isAnother && [state, stored.state].includes('open') ? null : stored.expiresAt;
  return { state, reason: reason ?? stored.reason, expiresAt: expiresAt === undefined ? kept : expiresAt };
}
