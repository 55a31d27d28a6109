import type { EntityManager } from '@mikro-orm/postgresql';
import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { Failure } from '../../core/model/errors.js';
import { HOUR_MS } from '../../core/model/units.js';
import { Database } from '../database/database.js';
import { lockUntilCommit } from '../database/locks.js';
import { BackgroundTasks } from '../jobs/background-tasks.js';
import { InstanceSecret } from '../secrets/instance-secret.js';
import type { CreationRequest } from './creation.js';
import { IdempotencyRecord } from './idempotency-record.entity.js';

const KEPT_MS = 48 * HOUR_MS;

export interface CreationSteps<Answer, Prepared> {
  /** Network and other slow work, done before the transaction opens. A replay skips it. */
  readonly prepare?: () => Promise<Prepared>;
  /** Writes through the given transaction alone, and returns plain JSON. */
  readonly create: (em: EntityManager, prepared: Prepared) => Answer | Promise<Answer>;
  /** Optional fields of the answer that are shown once: they are neither stored nor replayed. */
  readonly secrets?: readonly (keyof Answer & string)[];
  /**
   * Idempotency keys are shared across an organization, so the stored answer may be another caller's. This decides
   * whether the caller may see it. A route can omit it if it checks the caller's access before it calls `once`.
   */
  readonly maySee?: (answer: Answer) => boolean;
}

export interface Created<Answer> {
  readonly answer: Answer;
  readonly replayed: boolean;
}

/** Creates at most once per key. The key commits with what it created, so neither a crash nor a race can repeat it. */
@Injectable()
export class Idempotency {
  constructor(
    private readonly database: Database,
    private readonly secret: InstanceSecret,
    private readonly background: BackgroundTasks,
  ) {}

  async once<Answer extends object, Prepared = undefined>(
    { caller: { organizationId }, key, content }: CreationRequest,
    { prepare, create, secrets = [], maySee = () => true }: CreationSteps<Answer, Prepared>,
  ): Promise<Created<Answer>> {
    const em = this.database.forOrganization(organizationId);
    if (key === undefined) {
      const prepared = (await prepare?.()) as Prepared;
      return { answer: await em.transactional((transaction) => create(transaction, prepared)), replayed: false };
    }

    const fingerprint = this.secret.digest('idempotency', JSON.stringify(content, sortKeys));
    const earlier = await replayOf<Answer>(em, key, fingerprint, maySee);
    if (earlier) return earlier;

    const prepared = (await prepare?.()) as Prepared;
    return em.transactional(async (transaction) => {
      await lockUntilCommit(transaction, `idempotency ${organizationId} ${key}`);
      const winner = await replayOf<Answer>(transaction, key, fingerprint, maySee);
      if (winner) return winner;
      const answer = await create(transaction, prepared);
      const kept = Object.entries(answer).filter(([name]) => !secrets.some((secret) => secret === name));
      const stored = JSON.stringify(Object.fromEntries(kept));
      transaction.create(IdempotencyRecord, { organizationId, key, fingerprint, answer: stored });
      return { answer, replayed: false };
    });
  }

  @Interval(HOUR_MS)
  prune(): Promise<void> {
    return this.background.run('prune idempotency keys', () =>
      this.database.system().nativeDelete(IdempotencyRecord, { createdAt: { $lt: new Date(Date.now() - KEPT_MS) } }),
    );
  }
}

async function replayOf<Answer>(
  em: EntityManager,
  key: string,
  fingerprint: string,
  maySee: (answer: Answer) => boolean,
): Promise<Created<Answer> | undefined> {
  const record = await em.findOne(IdempotencyRecord, { key });
  if (!record) return undefined;
  if (record.fingerprint === '') {
    throw new Failure('conflict', 'This idempotency key was used before the secret key was rotated; use another.');
  }
  const answer = JSON.parse(record.answer) as Answer;
  if (record.fingerprint !== fingerprint || !maySee(answer)) {
    throw new Failure('conflict', 'This idempotency key was already used for a different request.');
  }
  return { answer, replayed: true };
}

function sortKeys(_: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
