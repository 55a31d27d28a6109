import type { LoggerService } from '@nestjs/common';
import { pino, stdTimeFunctions, type Logger } from 'pino';
import type { Settings } from '../config/settings.js';
import { logOutput } from './log-output.js';

type Fields = Record<string, unknown>;

/** JSON lines on standard error. Pass an error as the field `err`. */
export class Log {
  private readonly logger: Logger;

  constructor(settings: Pick<Settings, 'logLevel'>) {
    this.logger = pino(
      {
        level: settings.logLevel,
        timestamp: stdTimeFunctions.isoTime,
        formatters: { level: (level) => ({ level }) },
        serializers: { err: describeError },
      },
      logOutput(process.stderr, (lines) =>
        this.warn({ lines }, 'Log lines were dropped, because their reader fell behind'),
      ),
    );
  }

  debug(fields: Fields, message: string): void {
    this.logger.debug(fields, message);
  }

  info(fields: Fields, message: string): void {
    this.logger.info(fields, message);
  }

  warn(fields: Fields, message: string): void {
    this.logger.warn(fields, message);
  }

  error(fields: Fields, message: string): void {
    this.logger.error(fields, message);
  }

  /** For Nest's own messages; its start-up chatter is shown at `debug` only. */
  forNest(): LoggerService {
    const at =
      (level: 'debug' | 'warn' | 'error') =>
      (message: unknown): void =>
        message instanceof Error ? this[level]({ err: message }, message.message) : this[level]({}, String(message));
    return { log: at('debug'), warn: at('warn'), error: at('error'), fatal: at('error') };
  }
}

/** Other properties are left out: drivers attach queries, bodies and connection options, which may hold secrets. */
function describeError(error: unknown): Fields {
  if (!(error instanceof Error)) return { message: String(error) };
  return { type: error.name, message: error.message, code: (error as { code?: unknown }).code, stack: error.stack };
}
