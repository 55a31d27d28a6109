import { ConnectionException } from '@mikro-orm/core';

/** Matches socket errors, SQLSTATE class 08, and the codes for shutdown, start-up, timeouts and too many connections. */
const OUTAGE_CODE =
  /^(ECONNREFUSED|ECONNRESET|EPIPE|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|08...|57P0.|57014|25P03|53300)$/;

/** node-postgres gives these errors no code. */
const OUTAGE_MESSAGE = /Connection terminated|timeout exceeded when trying to connect|is not queryable/;

/** Clients of other servers turn their errors into a Failure, so a bare socket error is the database's or Redis's. */
export function isDatabaseOutage(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const { code } = error as { code?: unknown };
  return (
    error instanceof ConnectionException ||
    (typeof code === 'string' && OUTAGE_CODE.test(code)) ||
    OUTAGE_MESSAGE.test(error.message)
  );
}

/** Says whether PostgreSQL or PgBouncer refused a connection because it has too many. */
export function isConnectionLimit(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return (error as { code?: unknown }).code === '53300' || error.message.includes('no more connections allowed');
}
