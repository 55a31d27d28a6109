import { LockMode, UniqueConstraintViolationException, type EntityManager } from '@mikro-orm/postgresql';
import { Injectable } from '@nestjs/common';
import { Failure } from '../../../core/model/errors.js';
import { refuseNarrowedKey } from '../../../platform/access/access-rule.js';
import type { Principal } from '../../../platform/access/principal.js';
import { RoleChanges } from '../../../platform/access/role-changes.js';
import { ROLE_SCOPES, type Role } from '../../../platform/access/scopes.js';
import { recordActivity } from '../../../platform/activity/activity.entity.js';
import { Database } from '../../../platform/database/database.js';
import { lockUntilCommit } from '../../../platform/database/locks.js';
import { newestFirst, type Page, type PageQuery } from '../../../platform/http/paging.js';
import { notFound } from '../../../platform/http/validation.js';
import type { CreationRequest } from '../../../platform/idempotency/creation.js';
import { Idempotency } from '../../../platform/idempotency/idempotency.js';
import { replacePassword } from '../sessions/sessions.service.js';
import { viewOfMember, type ChangeMemberDto, type CreateMemberDto, type MemberDto } from './member.dto.js';
import { Member } from './member.entity.js';
import { hashPassword } from './password.js';

@Injectable()
export class MembersService {
  constructor(
    private readonly database: Database,
    private readonly idempotency: Idempotency,
    private readonly roleChanges: RoleChanges,
  ) {}

  async create(creation: CreationRequest, { email, role, password }: CreateMemberDto): Promise<MemberDto> {
    const { caller } = creation;
    refuseNarrowedKey(caller);
    refuseWiderRole(caller, role);
    const { answer } = await this.idempotency.once(creation, {
      prepare: () => hashPassword(password),
      create: async (em, passwordHash) => viewOfMember(await addMember(em, caller, { email, role, passwordHash })),
    });
    return answer;
  }

  list(caller: Principal, query: PageQuery): Promise<Page<MemberDto>> {
    refuseNarrowedKey(caller);
    return newestFirst(this.database.forOrganization(caller.organizationId), Member, {}, query, viewOfMember);
  }

  async change(caller: Principal, id: string, { email, role, password }: ChangeMemberDto): Promise<MemberDto> {
    const passwordHash = password && (await hashPassword(password));
    return this.withMember(caller, id, async (em, member) => {
      const before = { email: member.email, role: member.role };
      const after = { email: email ?? member.email, role: role ?? member.role };
      if (passwordHash && id === caller.id) {
        throw new Failure('forbidden', 'Change your own password with POST /api/auth/password.');
      }
      // Setting an account's email or password lets the caller take the account over.
      const takesOver = Boolean(passwordHash) || after.email !== before.email;
      if (takesOver && member.instanceAdmin && id !== caller.id) {
        throw new Failure('forbidden', 'Only the instance administrator may change their email or password.');
      }
      const promotes = ROLE_SCOPES[after.role].some((scope) => !ROLE_SCOPES[before.role].includes(scope));
      if (takesOver || promotes) refuseWiderRole(caller, after.role);
      if (after.role !== 'owner') await stepDown(em, caller, member);

      if (passwordHash) await replacePassword(em, caller, member, passwordHash);
      if (after.email !== before.email || after.role !== before.role) {
        Object.assign(member, after);
        recordActivity(em, caller, 'member.changed', subjectOf(member), { before, after });
        await flushEmail(em);
      }
      if (after.role !== before.role)
        await this.roleChanges.announce(em, { by: caller, memberId: id, role: after.role });
      return viewOfMember(member);
    });
  }

  remove(caller: Principal, id: string): Promise<void> {
    return this.withMember(caller, id, async (em, member) => {
      await stepDown(em, caller, member);
      recordActivity(em, caller, 'member.removed', subjectOf(member), { role: member.role });
      await this.roleChanges.announce(em, { by: caller, memberId: id, role: null });
      em.remove(member);
    });
  }

  /** Changes to an organization's members are serialized. Otherwise two owners could remove each other. */
  private withMember<Result>(
    caller: Principal,
    id: string,
    work: (em: EntityManager, member: Member) => Promise<Result>,
  ): Promise<Result> {
    refuseNarrowedKey(caller);
    return this.database.forOrganization(caller.organizationId).transactional(async (em) => {
      await lockUntilCommit(em, `members ${caller.organizationId}`);
      const member = await em.findOne(Member, { id }, { lockMode: LockMode.PESSIMISTIC_WRITE });
      if (!member) throw notFound('member');
      return work(em, member);
    });
  }
}

/** Adds a member to the actor's organization. */
export async function addMember(
  em: EntityManager,
  actor: Principal,
  account: Pick<Member, 'email' | 'role' | 'passwordHash'>,
): Promise<Member> {
  const member = em.create(Member, { ...account, organizationId: actor.organizationId });
  recordActivity(em, actor, 'member.added', subjectOf(member), { role: member.role });
  await flushEmail(em);
  return member;
}

async function flushEmail(em: EntityManager): Promise<void> {
  try {
    await em.flush();
  } catch (error) {
    if (!(error instanceof UniqueConstraintViolationException)) throw error;
    throw new Failure('conflict', 'An account with this email already exists.');
  }
}

/**
 * Call this before a member stops being an owner. It makes sure that the organization keeps an owner, and the instance
 * an administrator.
 */
async function stepDown(em: EntityManager, caller: Principal, member: Member): Promise<void> {
  if (member.role !== 'owner') return;
  const successor = await em.findOne(
    Member,
    { role: 'owner', id: { $ne: member.id } },
    { orderBy: { createdAt: 'asc' } },
  );
  if (!successor) throw new Failure('conflict', 'This is the last owner; make another member an owner first.');
  if (!member.instanceAdmin) return;
  if (caller.kind === 'key')
    throw new Failure('forbidden', 'A key cannot remove or demote the instance administrator.');
  member.instanceAdmin = false;
  successor.instanceAdmin = true;
  recordActivity(em, caller, 'administrator.changed', subjectOf(successor), { previous: member.email });
}

function refuseWiderRole(caller: Principal, role: Role): void {
  const lacking = ROLE_SCOPES[role].find((scope) => !caller.scopes.includes(scope));
  if (lacking) throw new Failure('forbidden', `The role ${role} has the scope ${lacking}, which you lack yourself.`);
  if (caller.expiresAt)
    throw new Failure('forbidden', 'A key that expires cannot grant a role, which would outlive it.');
}

function subjectOf({ id, email }: Member): { id: string; name: string } {
  return { id, name: email };
}
