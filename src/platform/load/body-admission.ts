import type { Request } from 'express';
import { LIMITS } from '../../core/model/limits.js';
import type { EndpointOptions } from '../http/endpoint.js';
import { ByteBudget, type Share } from './byte-budget.js';

const MEGABYTE = 1024 * 1024;
/** What any request costs to hold, whatever its body. */
export const SMALL_BODY_BYTES = 64 * 1024;
/** More than this holds up the event loop for too long. */
export const ORDINARY_BODY_BYTES = 3 * MEGABYTE;
const waitMs = 20_000;

/** The length of a body, where the headers tell it. */
export function declaredLength({ headers }: Request): number | undefined {
  const plain = (headers['content-encoding'] ?? 'identity') === 'identity' && !headers['transfer-encoding'];
  return plain ? Number(headers['content-length'] ?? 0) : undefined;
}

/** Counts bodies before they are read. Each kind has its own budget, so that none can crowd out another. */
export class BodyAdmission {
  private readonly anonymous = new ByteBudget({ bytes: 16 * MEGABYTE, waiters: 8, waitMs }, 'requests without a key');
  private readonly ordinary = new ByteBudget({ bytes: 40 * MEGABYTE, waiters: 32, waitMs }, 'uploads');
  private readonly large = new ByteBudget(
    { bytes: 2 * LIMITS.manifestBodyBytes, waiters: 12, waitMs },
    'large uploads',
  );

  /** Undefined for a body that is too small to count. Rejects when there is no room. */
  admit(request: Request, endpoint: EndpointOptions | undefined, limit: number): Promise<Share> | undefined {
    const bytes = declaredLength(request) ?? limit;
    const anonymous = endpoint?.access === 'public';
    // Signing in must go on working during a flood of scans.
    if (bytes <= SMALL_BODY_BYTES && !(anonymous && endpoint.bodyLimit)) return undefined;
    const budget = anonymous ? this.anonymous : bytes > ORDINARY_BODY_BYTES ? this.large : this.ordinary;
    return budget.take(Math.max(bytes, SMALL_BODY_BYTES));
  }
}
