import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Request } from 'express';
import { Settings } from '../../../platform/config/settings.js';
import { InstanceSecret } from '../../../platform/secrets/instance-secret.js';
import type { Member } from '../people/member.entity.js';
import { cookieOptions, isSameToken, readCookie } from './cookies.js';

const LIFE_MS = 365 * 24 * 3_600_000;

/**
 * OWASP's device cookie: signed proof that a browser has signed in to an account before. It signs nobody in, and only
 * gives that browser its own count of wrong passwords. Each account has its own cookie, since people share browsers.
 */
@Injectable()
export class DeviceCookie {
  constructor(
    private readonly settings: Settings,
    private readonly secret: InstanceSecret,
  ) {}

  set(request: Request, member: Member): void {
    const device = `${Date.now()}.${randomBytes(16).toString('base64url')}`;
    const options = { ...cookieOptions(request, this.settings), path: '/api/auth', maxAge: LIFE_MS };
    request.res?.cookie(this.nameFor(member.id), `${device}.${this.signature(member.id, device)}`, options);
  }

  /** Names the browser, if it has signed in to this account before. An unknown account takes the same steps. */
  deviceOf(request: Request, member: Member | null): string | undefined {
    const id = member?.id ?? '';
    const [issuedAt, nonce, signature = ''] = readCookie(request, this.nameFor(id))?.split('.') ?? [];
    if (!isSameToken(signature, this.signature(id, `${issuedAt}.${nonce}`)) || !member) return undefined;
    if (Date.now() - Number(issuedAt) > LIFE_MS) return undefined;
    // Whoever knew an earlier password could have collected any number of cookies, so those count as one browser.
    return Number(issuedAt) < member.passwordSetAt.getTime() ? `earlier devices of ${id}` : `device ${nonce}`;
  }

  private nameFor(memberId: string): string {
    return `lockwarden_device_${this.secret.digest('device cookie name', memberId).slice(0, 12)}`;
  }

  private signature(memberId: string, device: string): string {
    return this.secret.digest('device cookie', `${memberId}.${device}`);
  }
}
