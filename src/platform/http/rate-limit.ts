import { Injectable, type ExecutionContext } from '@nestjs/common';
import { ThrottlerGuard, type ThrottlerLimitDetail, type ThrottlerModuleOptions } from '@nestjs/throttler';
import type { Request } from 'express';
import { Failure } from '../../core/model/errors.js';
import { inAnyRange } from '../../core/network/cidr.js';
import { rememberPrincipal, type Authenticator } from '../access/principal.js';
import type { Settings } from '../config/settings.js';
import { WINDOW_SECONDS } from '../rate-limits/local-window.js';
import type { RateLimiter } from '../rate-limits/rate-limiter.js';
import { endpointOf } from './endpoint.js';

export function rateLimitOptions(
  settings: Settings,
  authenticator: Authenticator,
  limiter: RateLimiter,
): ThrottlerModuleOptions {
  const limitOf = (context: ExecutionContext): number => {
    const name = endpointOf(context)?.rateLimit;
    return name ? settings.rateLimits[name] : Infinity;
  };

  const isExempt = async (request: Request): Promise<boolean> => {
    if (!inAnyRange(request.ip ?? '', settings.rateLimitExemptCidrs)) return false;
    const principal = await authenticator.identify(request).catch(() => undefined);
    if (principal) rememberPrincipal(request, principal);
    return principal?.kind === 'key';
  };

  return {
    throttlers: [{ ttl: WINDOW_SECONDS * 1000, limit: limitOf }],
    storage: {
      // The other fields are used only for rate-limit headers, which are turned off.
      increment: async (key, _, limit) => {
        const isBlocked = !(await limiter.admits(key, limit));
        return { isBlocked, totalHits: 0, timeToExpire: 0, timeToBlockExpire: 0 };
      },
    },
    setHeaders: false,
    skipIf: (context) => limitOf(context) === Infinity || isExempt(context.switchToHttp().getRequest<Request>()),
  };
}

@Injectable()
export class RateLimitGuard extends ThrottlerGuard {
  protected override throwThrottlingException(_: ExecutionContext, { limit }: ThrottlerLimitDetail): Promise<void> {
    throw new Failure('rate-limited', `Too many requests: this route takes ${limit} a minute from one address.`);
  }
}
