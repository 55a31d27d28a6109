import { timingSafeEqual } from 'node:crypto';
import type { CookieOptions, Request } from 'express';
import type { Settings } from '../../../platform/config/settings.js';

export function readCookie(request: Request, name: string): string | undefined {
  return new RegExp(`(?:^|;)\\s*${name}=([\\w.-]+)`).exec(request.get('cookie') ?? '')?.[1];
}

export function cookieOptions(request: Request, { baseUrl }: Settings): CookieOptions {
  return { httpOnly: true, sameSite: 'lax', secure: request.secure || /^https:/i.test(baseUrl ?? ''), path: '/' };
}

/** Compares in constant time. */
export function isSameToken(given: string, expected: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}
