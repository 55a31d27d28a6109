import type { Backend } from './backend.js';
import type { Session } from './session.js';
import { bodyOf, message, stringAt, SYNC, typeOf } from './wire.js';

export interface Outcome {
  answer: Buffer[];
  /** No transaction is open, so another connection may have the backend. */
  idle: boolean;
}

/** Fails whatever is under way in the extended protocol, where a bare Sync would commit it. */
const ABORT = [message('P', '', 'abort this', Buffer.alloc(2)), SYNC, message('Q', 'ROLLBACK')];

/** PGlite cannot wait for input inside a statement. PostgreSQL ignores this message unless a COPY is waiting. */
const REFUSE_COPY = message('f', 'the embedded database does not support it');

/** Makes the single backend behave like a separate session for each connection. */
export class SharedBackend {
  private appliedSettings?: string;
  private busy = false;

  constructor(private readonly backend: Backend) {}

  run(session: Session, batch: Buffer[]): Outcome {
    if (!this.busy) this.restore(session, batch);
    const request = batch.map((part) => session.statements.translate(part));
    if (request.some((part) => typeOf(part) === 'Q')) request.push(REFUSE_COPY);

    const outcome: Outcome = { answer: [], idle: false };
    const tags: string[] = [];
    for (const part of this.backend.exchange(request)) {
      const type = typeOf(part);
      if (type !== 'G') outcome.answer.push(part);
      if (type === 'C') tags.push(stringAt(bodyOf(part), 0)[0]);
      else if (type === 'Z') outcome.idle = bodyOf(part).toString() === 'I';
    }
    session.settings.observe(batch, tags);
    this.busy = !outcome.idle;
    if (outcome.idle && session.settings.capture(this.backend)) this.appliedSettings = undefined;
    return outcome;
  }

  rollBack(): void {
    this.backend.exchange(ABORT);
    this.busy = false;
    this.appliedSettings = undefined;
  }

  /** Frees what a closed connection left behind. Call between transactions. */
  forget(session: Session): void {
    const closing = session.statements.closeAll();
    if (closing.length > 0) this.backend.exchange([...closing, SYNC]);
  }

  private restore(session: Session, batch: Buffer[]): void {
    if (this.appliedSettings !== session.settings.sql) {
      this.backend.query(session.settings.sql);
      this.appliedSettings = session.settings.sql;
    }
    const parse = session.statements.neededBy(batch);
    if (parse) this.backend.exchange([parse, SYNC]);
  }
}
