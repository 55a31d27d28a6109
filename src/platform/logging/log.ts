import type { Writable } from 'node:stream';
import type { LoggerService } from '@nestjs/common';
import { pino, stdTimeFunctions, type Logger } from 'pino';
import { messageOf } from '../../core/model/errors.js';
import { MEGABYTE } from '../../core/model/units.js';
import type { Settings } from '../config/settings.js';

type Fields = Record<string, unknown>;

const REPEATS_PER_WINDOW = 10;
const WINDOW_MS = 60_000;

/** Writes JSON lines to standard error. Pass an error as the field `err`. */
export class Log {
  private readonly logger: Logger;
  /** How often each warning or error has come in its current window. */
  private readonly counts = new Map<string, number>();

  constructor(settings: Pick<Settings, 'logLevel'>, stream: Writable = process.stderr) {
    this.logger = pino(
      {
        level: settings.logLevel,
        timestamp: stdTimeFunctions.isoTime,
        formatters: { level: (level) => ({ level }) },
        serializers: { err: describeError },
      },
      logOutput(stream, (lines) => this.warn({ lines }, 'Log lines were dropped, because their reader fell behind')),
    );
  }

  debug(fields: Fields, message: string): void {
    this.logger.debug(fields, message);
  }

  info(fields: Fields, message: string): void {
    this.logger.info(fields, message);
  }

  warn(fields: Fields, message: string): void {
    this.limited('warn', fields, message);
  }

  error(fields: Fields, message: string): void {
    this.limited('error', fields, message);
  }

  /** Returns a logger for Nest's own messages. Its start-up messages are shown only at the level `debug`. */
  forNest(): LoggerService {
    const at =
      (level: 'debug' | 'warn' | 'error') =>
      (message: unknown): void =>
        message instanceof Error ? this[level]({ err: message }, message.message) : this[level]({}, String(message));
    return { log: at('debug'), warn: at('warn'), error: at('error'), fatal: at('error') };
  }

  /** Writes a minute's first repeats, and then one line with the number of the rest. An error's numbers and ids may differ. */
  private limited(level: 'warn' | 'error', fields: Fields, message: string): void {
    const details = 'err' in fields ? messageOf(fields.err).replace(/[\da-f-]{36}|\d+/g, '0') : JSON.stringify(fields);
    const key = `${message} ${details}`.slice(0, 300);
    const count = (this.counts.get(key) ?? 0) + 1;
    this.counts.set(key, count);
    if (count <= REPEATS_PER_WINDOW) this.logger[level](fields, message);
    if (count > 1) return;
    setTimeout(() => {
      const omitted = (this.counts.get(key) ?? 0) - REPEATS_PER_WINDOW;
      this.counts.delete(key);
      if (omitted > 0) this.logger[level]({ ...fields, omitted }, message);
    }, WINDOW_MS).unref();
  }
}

/** Other properties are left out: drivers attach queries, bodies and connection options, which may hold secrets. */
function describeError(error: unknown): Fields {
  if (!(error instanceof Error)) return { message: String(error) };
  return { type: error.name, message: error.message, code: (error as { code?: unknown }).code, stack: error.stack };
}

const MAX_WAITING_BYTES = 16 * MEGABYTE;

const ignore = (): void => undefined;

/**
 * Drops log lines when their reader is slow or gone, so that logging cannot kill the process. `onLost` is called with
 * the number of dropped lines once the reader has caught up.
 */
export function logOutput(stream: Writable, onLost: (lines: number) => void): { write(line: string): void } {
  if (!stream.listeners('error').includes(ignore)) stream.on('error', ignore);
  let lost = 0;
  const report = (): void => {
    const lines = lost;
    lost = 0;
    onLost(lines);
  };
  return {
    write(line) {
      if (stream.writableLength < MAX_WAITING_BYTES) stream.write(line);
      else if (++lost === 1) stream.once('drain', report);
    },
  };
}
