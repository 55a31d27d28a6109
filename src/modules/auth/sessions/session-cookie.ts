import { Injectable } from '@nestjs/common';
import type { Request } from 'express';
import { Failure } from '../../../core/model/errors.js';
import { Settings } from '../../../platform/config/settings.js';
import { InstanceSecret } from '../../../platform/secrets/instance-secret.js';
import { cookieOptions, isSameToken, readCookie } from './cookies.js';
import { SESSION_LIFE_MS } from './sessions.service.js';

const NAME = 'lockwarden_session';
const SAFE_METHODS = ['GET', 'HEAD', 'OPTIONS'];

/** How a session's token travels, and the CSRF token that goes with it. */
@Injectable()
export class SessionCookie {
  constructor(
    private readonly settings: Settings,
    private readonly secret: InstanceSecret,
  ) {}

  read(request: Request): string | undefined {
    return readCookie(request, NAME);
  }

  set(request: Request, token: string): void {
    request.res?.cookie(NAME, token, { ...cookieOptions(request, this.settings), maxAge: SESSION_LIFE_MS });
  }

  clear(request: Request): void {
    request.res?.clearCookie(NAME, cookieOptions(request, this.settings));
  }

  csrfTokenOf(token: string): string {
    return this.secret.digest('csrf', token);
  }

  refuseForgedWrite(request: Request, token: string): void {
    if (SAFE_METHODS.includes(request.method)) return;
    if (!isSameToken(request.get('x-csrf-token') ?? '', this.csrfTokenOf(token))) {
      throw new Failure('forbidden', 'Send this session\'s csrfToken in the header "X-CSRF-Token".');
    }
  }
}
