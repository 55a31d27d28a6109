import { Failure } from '../../../model/errors.js';

/** Stands for text that only a real build could tell. XML cannot hold this character. */
export const UNKNOWN = '\0';

/** The texts that a property or expression may have. There are several after a condition that could not be decided. */
export type Values = readonly string[];

/** Undefined when it cannot be decided. */
export type Truth = boolean | undefined;

const MAX_ALTERNATIVES = 64;
const MAX_VALUE_LENGTH = 1_000_000;
/** Work is counted in characters handled. One step costs about as much as a hundred characters. */
const MAX_WORK = 400_000_000;
const MAX_WORK_OF_REQUEST = 50 * MAX_WORK;
const STEP = 100;

export const isKnown = (text: string): boolean => !text.includes(UNKNOWN);
export const sameText = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();
export const not = (a: Truth): Truth => (a === undefined ? undefined : !a);
export const and = (a: Truth, b: Truth): Truth => (a === false || b === false ? false : a && b);
export const or = (a: Truth, b: Truth): Truth => not(and(not(a), not(b)));

/** Gives the truth that all share, or undefined if they differ. */
export function agreed(truths: readonly Truth[]): Truth {
  return truths.every((each) => each === truths[0]) ? truths[0] : undefined;
}

/** Drops repeated values. Past the limit on alternatives, one unknown value stands for the rest. */
export function distinct(values: Values): Values {
  if (values.length === 1) return values;
  const unique = new Set<string>();
  for (const value of values) {
    if (unique.add(value).size > MAX_ALTERNATIVES) return [...[...unique].slice(0, MAX_ALTERNATIVES - 1), UNKNOWN];
  }
  return [...unique];
}

/** MSBuild writes its special characters as `%3B` and the like. */
export function unescape(text: string): string {
  if (!text.includes('%')) return text;
  return text.replace(/%([0-9a-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
}

export function splitList(text: string): string[] {
  return text
    .split(';')
    .map((entry) => unescape(entry.trim()))
    .filter((entry) => entry !== '');
}

/** Bounds the work of one manifest, with all its imports, frameworks and referenced projects. */
export class Budget {
  private left = MAX_WORK;

  constructor(
    private readonly path: string,
    /** All the manifests of one request share this count. */
    private readonly request = { spent: 0 },
  ) {}

  spend(characters = 0, steps = 1): void {
    const work = characters + steps * STEP;
    this.left -= work;
    this.request.spent += work;
    if (this.request.spent > MAX_WORK_OF_REQUEST) this.refuse('the projects take too many steps between them');
    if (this.left < 0) this.refuse('its properties, items and imports take too many steps');
  }

  /** Call before making a text of this length. */
  allow(length: number): void {
    if (length > MAX_VALUE_LENGTH) this.refuse(`a value expands to more than ${MAX_VALUE_LENGTH} characters`);
    this.spend(length);
  }

  refuse(cause: string): never {
    throw new Failure('too-large', `${this.path} cannot be evaluated: ${cause}.`);
  }
}
