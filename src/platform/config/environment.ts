import { existsSync, readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { decodeText } from '../../core/model/decode-text.js';
import { Failure, messageOf } from '../../core/model/errors.js';

export type Variables = Readonly<Record<string, string | undefined>>;

export function readEnvFile(path = '.env'): Variables {
  if (!existsSync(path)) return {};
  return parseEnv(decodeText(readFileSync(path)));
}

/** Adds what `.env` sets to the process's environment, which wins where both have a value. */
export function loadEnvFile(path = '.env'): void {
  for (const [name, value] of Object.entries(readEnvFile(path))) process.env[name] ??= value;
}

/** Reads a setting's text. What it throws completes "NAME …" and never repeats the text, which may be a secret. */
export type Reader<T> = (text: string) => T;

/** Reads variables and gathers every problem, so that one start names them all. */
export class Environment {
  private readonly problems: string[] = [];

  constructor(private readonly variables: Variables) {}

  /** Returns undefined when the variable is unset, empty or invalid. */
  read<T>(name: string, reader: Reader<T>): T | undefined {
    const text = this.variables[name]?.trim();
    if (!text) return undefined;
    try {
      return reader(text);
    } catch (error) {
      this.problems.push(`${name} ${messageOf(error)}`);
      return undefined;
    }
  }

  has(name: string): boolean {
    return Boolean(this.variables[name]?.trim());
  }

  demand(condition: boolean, problem: string): void {
    if (!condition) this.problems.push(problem);
  }

  finish(): void {
    if (this.problems.length > 0) throw new Failure('invalid', `Bad settings: ${this.problems.join('; ')}.`);
  }
}
