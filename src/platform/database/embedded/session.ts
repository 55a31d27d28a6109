import type { Backend } from './backend.js';
import { PreparedStatements } from './prepared-statements.js';
import { Subscriptions } from './subscriptions.js';
import { bodyOf, typeOf } from './wire.js';

/** Sync, Query, Flush and Terminate: the messages after which a client waits. */
const ENDS_BATCH = 'SQHX';

/** The state that a connection would have to itself on a real server, and its queued batches of messages. */
export class Session {
  readonly settings: SessionSettings;
  readonly statements: PreparedStatements;
  readonly subscriptions = new Subscriptions();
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
