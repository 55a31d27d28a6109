import { setTimeout } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { normalizeIp } from '@nestjs/throttler';
import type { Request } from 'express';
import { Failure } from '../../../core/model/errors.js';
import { Database } from '../../../platform/database/database.js';
import { lockUntilCommit } from '../../../platform/database/locks.js';
import { BackgroundTasks } from '../../../platform/jobs/background-tasks.js';
import { InstanceSecret } from '../../../platform/secrets/instance-secret.js';
import { Member } from '../people/member.entity.js';
import { verifyPassword } from '../people/password.js';
import { DeviceCookie } from './device-cookie.js';
import { PasswordAttempt } from './password-attempt.entity.js';

const WINDOW_MINUTES = 15;
const WINDOW_MS = WINDOW_MINUTES * 60_000;
/** Failures within the window. The first is below the second, so that one address cannot lock a person out. */
const ALLOWED = { accountFromAddress: 10, account: 20, address: 30 };
/** Longer than a check takes, so that a refusal's timing does not tell whether a password was checked. */
const REFUSAL_MS = 500;

/**
 * What a wrong password is counted against. A known browser or a session is counted under its own name in both fields,
 * so it has the `accountFromAddress` limit to itself, and nobody else's guesses reach it.
 */
type Counters = Pick<PasswordAttempt, 'account' | 'address'>;

/** Checks passwords under a throttle. An unknown email takes the same steps, and as long, as a known one. */
@Injectable()
export class PasswordCheck {
  private readonly lastInLine = new Map<string, Promise<unknown>>();

  constructor(
    private readonly database: Database,
    private readonly secret: InstanceSecret,
    private readonly background: BackgroundTasks,
    private readonly devices: DeviceCookie,
  ) {}

  /** The member, if the password is theirs. */
  async atSignIn(request: Request, email: string, password: string): Promise<Member | undefined> {
    const member = await this.database.system().findOne(Member, { email });
    const device = this.devices.deviceOf(request, member);
    const account = this.secret.digest('password attempt', email);
    const address = normalizeIp(request.ip ?? '', 64);
    return this.inTurn(member, password, device ? { account: device, address: device } : { account, address });
  }

  /** The same for a member who is signed in with the given session token. */
  async inSession(token: string, memberId: string, password: string): Promise<Member | undefined> {
    const member = await this.database.system().findOne(Member, { id: memberId });
    const session = `session ${this.secret.digest('password attempt', token)}`;
    return this.inTurn(member, password, { account: session, address: session });
  }

  @Interval(WINDOW_MS)
  prune(): Promise<void> {
    return this.background.run('prune password attempts', () =>
      this.database.system().nativeDelete(PasswordAttempt, { createdAt: { $lte: windowStart() } }),
    );
  }

  /** One at a time per address: checks under way count as failures, and each holds a thread of Node's small pool. */
  private async inTurn(member: Member | null, password: string, counters: Counters): Promise<Member | undefined> {
    const { address } = counters;
    const refusalDue = setTimeout(REFUSAL_MS);
    const check = (): Promise<Member | undefined> => this.check(member, password, counters);
    const turn = (this.lastInLine.get(address) ?? Promise.resolve()).then(check, check);
    this.lastInLine.set(address, turn);
    try {
      return await turn;
    } catch (error) {
      await refusalDue;
      throw error;
    } finally {
      if (this.lastInLine.get(address) === turn) this.lastInLine.delete(address);
    }
  }

  private async check(member: Member | null, password: string, counters: Counters): Promise<Member | undefined> {
    const { id, isAddressLocked } = await this.reserve(counters, member?.passwordSetAt);
    if ((await verifyPassword(password, member?.passwordHash)) && member) {
      await this.database.system().nativeDelete(PasswordAttempt, { id });
      return member;
    }
    // Only an account with a new password gets this far from a locked address, and the answer must not single it out.
    if (isAddressLocked) throw tooManyFailures();
    return undefined;
  }

  /**
   * Counts the attempt before it is made, so that guesses sent together cannot pass the limit. Failures from before
   * the account's password was set are not held against it, which is how a new password lifts a lock.
   */
  private reserve(
    { account, address }: Counters,
    passwordSetAt = new Date(0),
  ): Promise<{ id: string; isAddressLocked: boolean }> {
    return this.database.system().transactional(async (em) => {
      await lockUntilCommit(em, 'password attempts');
      const recent = await em.find(PasswordAttempt, {
        createdAt: { $gt: windowStart() },
        $or: [{ account }, { address }],
      });
      const counted = recent.filter((attempt) => attempt.createdAt >= passwordSetAt);
      const ofAccount = counted.filter((attempt) => attempt.account === account);
      const isFromAddress = (attempt: PasswordAttempt): boolean => attempt.address === address;
      if (
        ofAccount.filter(isFromAddress).length >= ALLOWED.accountFromAddress ||
        ofAccount.length >= ALLOWED.account ||
        counted.filter(isFromAddress).length >= ALLOWED.address
      ) {
        throw tooManyFailures();
      }
      const { id } = em.create(PasswordAttempt, { account, address });
      return { id, isAddressLocked: recent.filter(isFromAddress).length >= ALLOWED.address };
    });
  }
}

function tooManyFailures(): Failure {
  return new Failure('rate-limited', `Too many wrong passwords; try again in ${WINDOW_MINUTES} minutes.`);
}

function windowStart(): Date {
  return new Date(Date.now() - WINDOW_MS);
}
