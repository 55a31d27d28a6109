import type { Backend } from './backend.js';
import { bodyOf, message, stringAt, typeOf } from './wire.js';

/** Sync, Query, Flush and Terminate: the messages after which a client waits. */
const ENDS_BATCH = 'SQHX';

/** The state that a connection would have to itself on a real server, and its queued batches of messages. */
export class Session {
  readonly settings: SessionSettings;
  readonly statements: PreparedStatements;
  readonly batches: Buffer[][] = [];
  private open: Buffer[] = [];

  constructor(
    readonly id: number,
    startupSettings: ReadonlyMap<string, string>,
  ) {
    this.settings = new SessionSettings(startupSettings);
    this.statements = new PreparedStatements(id);
  }

  add(message: Buffer): void {
    this.open.push(message);
    if (!ENDS_BATCH.includes(typeOf(message))) return;
    this.batches.push(this.open);
    this.open = [];
  }
}

const literal = (text: string): string => `E'${text.replace(/['\\]/g, '$&$&')}'`;

/**
 * A connection's run-time settings: those of its start-up message, and what it has SET since. Custom settings such as
 * `app.user` are not in pg_settings, so they last only for the transaction.
 */
export class SessionSettings {
  /** Puts the backend into this connection's settings. Connections with equal settings have equal SQL. */
  sql: string;
  private touched = false;

  constructor(private readonly startup: ReadonlyMap<string, string>) {
    this.sql = restoring(startup);
  }

  observe(request: Buffer[], tags: string[]): void {
    this.touched ||=
      tags.some((tag) => tag === 'SET' || tag === 'RESET' || tag === 'DISCARD ALL') ||
      request.some((part) => 'QP'.includes(typeOf(part)) && bodyOf(part).includes('set_config'));
  }

  /** Call between transactions. Returns whether the backend's settings may have changed. */
  capture(backend: Backend): boolean {
    if (!this.touched) return false;
    this.touched = false;
    const settings = new Map(this.startup);
    const rows = backend.query(
      `SELECT lower(name), setting FROM pg_catalog.pg_settings WHERE source = 'session'
       AND name NOT IN ('transaction_isolation', 'transaction_read_only', 'transaction_deferrable')`,
    );
    for (const [name = '', value = ''] of rows) settings.set(name, value);
    this.sql = restoring(settings);
    return true;
  }
}

function restoring(settings: ReadonlyMap<string, string>): string {
  const calls = [...settings].map(
    ([name, value]) => `pg_catalog.set_config(${literal(name)}, ${literal(value)}, false)`,
  );
  return calls.length > 0 ? `RESET ALL; SELECT ${calls.join(', ')}` : 'RESET ALL';
}

const STATEMENT = Buffer.from('S');

/** Keeps one connection's prepared statements apart from those of the others on the same backend. */
export class PreparedStatements {
  private readonly names = new Map<string, string>();
  private unnamed?: Buffer;

  constructor(private readonly connection: number) {}

  /** Returns the Parse message to replay when a batch uses the unnamed statement of an earlier batch. */
  neededBy(request: Buffer[]): Buffer | undefined {
    const first = request.find((part) => statementIn(part)?.name === '');
    return first && typeOf(first) !== 'P' ? this.unnamed : undefined;
  }

  /** Rewrites a message so that its statement name is unique on the shared backend. */
  translate(part: Buffer): Buffer {
    const statement = statementIn(part);
    if (!statement) return part;
    if (statement.name === '') {
      // The message is copied so that the parameters that came in the same chunk can be freed.
      if (typeOf(part) === 'P') this.unnamed = Buffer.from(part);
      return part;
    }
    const name = this.names.get(statement.name) ?? `c${this.connection}_${this.names.size}`;
    this.names.set(statement.name, name);
    const body = bodyOf(part);
    return message(typeOf(part), body.subarray(0, statement.start), name, body.subarray(statement.end));
  }

  closeAll(): Buffer[] {
    return [...this.names.values()].map((name) => message('C', STATEMENT, name));
  }
}

function statementIn(part: Buffer): { name: string; start: number; end: number } | undefined {
  const type = typeOf(part);
  const body = bodyOf(part);
  let start: number;
  if (type === 'P') start = 0;
  else if (type === 'B') start = stringAt(body, 0)[1];
  else if ((type === 'D' || type === 'C') && body[0] === STATEMENT[0]) start = 1;
  else return undefined;
  const [name, end] = stringAt(body, start);
  return { name, start, end };
}
