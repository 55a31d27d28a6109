import { Body, Controller, Get, Post, Req } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { Request } from 'express';
import { Failure } from '../../../core/model/errors.js';
import { LIMITS } from '../../../core/model/limits.js';
import { Caller, type Principal } from '../../../platform/access/principal.js';
import { ROLE_SCOPES } from '../../../platform/access/scopes.js';
import { Database } from '../../../platform/database/database.js';
import { Endpoint } from '../../../platform/http/endpoint.js';
import { Organization } from '../../../platform/tenancy/organization.entity.js';
import { viewOfMember } from '../people/member.dto.js';
import { Member } from '../people/member.entity.js';
import { DeviceCookie, SessionCookie } from './cookies.js';
import { ChangePasswordDto, IdentityDto, LoginDto, SessionDto } from './identity.dto.js';
import { PasswordCheckService } from './password-check.service.js';
import { SessionsService, WRONG_LOGIN } from './sessions.service.js';

const THROTTLED = { 429: 'Too many wrong passwords for this account, or from this address or browser.' };

@ApiTags('Access')
@Controller('api/auth')
export class IdentityController {
  constructor(
    private readonly database: Database,
    private readonly sessions: SessionsService,
    private readonly passwords: PasswordCheckService,
    private readonly cookie: SessionCookie,
    private readonly devices: DeviceCookie,
  ) {}

  @Post('login')
  @Endpoint({
    summary: 'Sign in, for a session cookie',
    access: 'public',
    returns: IdentityDto,
    bodyLimit: LIMITS.loginBodyBytes,
    errors: { 401: WRONG_LOGIN, ...THROTTLED },
  })
  async login(@Req() request: Request, @Body() { email, password }: LoginDto): Promise<IdentityDto> {
    // Another site's form cannot send this type, so it cannot sign a visitor in to an account of its choosing.
    if (!request.is('application/json')) throw new Failure('invalid', 'Content-Type must be application/json.');
    const member = await this.passwords.atSignIn(request, email, password);
    if (!member) throw new Failure('unauthorized', WRONG_LOGIN);
    const token = await this.sessions.start(member);
    await this.sessions.end(this.cookie.read(request));
    this.cookie.set(request, token);
    this.devices.set(request, member);
    return this.identityOf(member, token);
  }

  @Post('logout')
  @Endpoint({ summary: 'End this session', access: 'session', status: 204 })
  async logout(@Req() request: Request): Promise<void> {
    await this.sessions.end(this.cookie.read(request));
    this.cookie.clear(request);
  }

  @Get('me')
  @Endpoint({ summary: 'Say who the caller is', access: 'authenticated', returns: IdentityDto })
  async getIdentity(@Req() request: Request, @Caller() caller: Principal): Promise<IdentityDto> {
    const { kind, id, name, organizationId, scopes } = caller;
    if (kind === 'key') return { organization: await this.organization(organizationId), apiKey: { id, name }, scopes };
    const member = await this.database.system().findOne(Member, { id });
    const token = this.cookie.read(request);
    if (!member || !token) throw new Failure('unauthorized', 'The session has ended; sign in again.');
    return this.identityOf(member, token);
  }

  @Get('session')
  @Endpoint({ summary: 'Say whether this browser is signed in, without a 401', access: 'public', returns: SessionDto })
  async getSession(@Req() request: Request): Promise<SessionDto> {
    const token = this.cookie.read(request);
    const member = token && (await this.sessions.memberOf(token));
    return { identity: member ? await this.identityOf(member, token) : null };
  }

  @Post('password')
  @Endpoint({
    summary: 'Change your password, which ends your sessions and starts a new one',
    access: 'session',
    returns: IdentityDto,
    errors: { 403: 'The current password is wrong, or the caller is a key.', ...THROTTLED },
  })
  async changePassword(
    @Req() request: Request,
    @Caller() caller: Principal,
    @Body() { currentPassword, newPassword }: ChangePasswordDto,
  ): Promise<IdentityDto> {
    const member = await this.passwords.inSession(this.cookie.read(request) ?? '', caller.id, currentPassword);
    if (!member) throw new Failure('forbidden', 'currentPassword is wrong.');
    const token = await this.sessions.changePassword(caller, member, newPassword);
    this.cookie.set(request, token);
    this.devices.set(request, member);
    return this.identityOf(member, token);
  }

  private async identityOf(member: Member, token: string): Promise<IdentityDto> {
    return {
      user: viewOfMember(member),
      organization: await this.organization(member.organizationId),
      scopes: ROLE_SCOPES[member.role],
      csrfToken: this.cookie.csrfTokenOf(token),
    };
  }

  private async organization(id: string): Promise<IdentityDto['organization']> {
    const { name } = await this.database.system().findOneOrFail(Organization, id);
    return { id, name };
  }
}
