// Results go to stdout; progress, notes and errors go to stderr.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Failure, messageOf } from '../core/model/errors.js';
import { EXIT } from './exit-status.js';

/** This matches control characters (escape among them), line separators, and the marks that reorder or hide text. */
const UNSAFE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;
const UNSAFE_IN_JSON = /[\u007f-\u009f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;
/** GitHub Actions and Azure Pipelines obey such marks in a job's output. */
const CI_COMMAND = /##(?=(?:vso)?\[)|(?<=^\s{0,200})::/gi;
/** A reader of notes and logs that is stuck must not keep the process from ending. */
const STDERR_TIMEOUT_MS = 2000;
const COLORS = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, magenta: 35 } as const;

export type Color = keyof typeof COLORS;
export type Paint = (color: Color, text: string) => string;

/** Makes outside text one harmless line. */
export function plain(text: string): string {
  return text
    .replace(UNSAFE, (found) => (/[\t-\r\u2028\u2029]/.test(found) ? ' ' : ''))
    .replace(CI_COMMAND, (mark) => `${mark[0]} ${mark[1]}`);
}

/** Returns JSON that is safe on a terminal and parses to the same value. It is indented only on a terminal. */
export function toJson(value: unknown): string {
  return JSON.stringify(value, null, process.stdout.isTTY ? 2 : undefined)
    .replace(UNSAFE_IN_JSON, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .replace(/##(?=(?:vso)?\[)/gi, '#\\u0023');
}

export const noPaint: Paint = (_, text) => text;

/** Colour is used on a terminal or with FORCE_COLOR, and never with NO_COLOR. */
export function paintFor(stream: { readonly isTTY?: boolean } = process.stdout, env = process.env): Paint {
  const forced = env.FORCE_COLOR ? !['0', 'false'].includes(env.FORCE_COLOR) : undefined;
  if (env.NO_COLOR || !(forced ?? (stream.isTTY && env.TERM !== 'dumb'))) return noPaint;
  return (color, text) => `\x1b[${COLORS[color]}m${text}\x1b[0m`;
}

const writes: Promise<unknown>[] = [];
let lostOutput: Error | undefined;

function write(stream: NodeJS.WriteStream, text: string): void {
  // The write's callback handles errors, but without a listener they would also end the process.
  if (stream.listenerCount('error') === 0) stream.on('error', () => undefined);
  const written = new Promise<NodeJS.ErrnoException | null | undefined>((resolve) => stream.write(text, resolve));
  if (stream !== process.stdout) return;
  writes.push(
    written.then((error) => {
      // A reader that has seen enough, such as `head`, changes no verdict.
      if (error && error.code !== 'EPIPE' && error.code !== 'ERR_STREAM_DESTROYED') lostOutput ??= error;
    }),
  );
}

/** Writes a result as it is, to stdout or a file. Outside text in it must have been through `plain` or `toJson`. */
export function print(text: string, file?: string): void {
  if (file === undefined || file === '-') return write(process.stdout, `${text}\n`);
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `${text}\n`);
  } catch (error) {
    throw new Failure('invalid', `${file} could not be written: ${messageOf(error)}.`);
  }
}

let statusShown = false;

/** Replaces the terminal's last line until something else is said. Without a terminal it does nothing. */
export function showStatus(text: string): void {
  if (!isInteractive() || (!text && !statusShown)) return;
  write(process.stderr, `\r\x1b[K${plain(text).slice(0, (process.stderr.columns || 80) - 1)}`);
  statusShown = text !== '';
}

export function isInteractive(): boolean {
  return process.stderr.isTTY && process.env.TERM !== 'dumb';
}

/** Writes a note to stderr, made harmless. */
export function say(text: string): void {
  if (statusShown) showStatus('');
  write(process.stderr, `${text.split('\n').map(plain).join('\n')}\n`);
}

/** Waits for stdout first, because exiting would cut off what a slow pipe has not yet read. */
export async function exitAfterOutput(status: number): Promise<void> {
  await Promise.all(writes);
  if (statusShown) showStatus('');
  if (lostOutput) say(`lockwarden: The output could not be written: ${lostOutput.message}.`);
  if (process.stdout.writableLength > 0) await new Promise((resolve) => process.stdout.write('', resolve));
  exitAfterNotes(lostOutput ? EXIT.unable : status);
}

let finalStatus: number | undefined;

/** Exits at once, unless the reader of stderr is behind. */
export function exitAfterNotes(status: number): void {
  // The first status stands, so that a command which goes on after a crash cannot end with 0.
  finalStatus ??= status;
  const exit = (): never => process.exit(finalStatus);
  if (process.stderr.writableLength === 0) exit();
  setTimeout(exit, STDERR_TIMEOUT_MS);
  process.stderr.write('', exit);
}
