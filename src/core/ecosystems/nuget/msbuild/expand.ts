// https://learn.microsoft.com/visualstudio/msbuild/property-functions
import { LIMITS } from '../../../model/limits.js';
import { callMethod, callStatic, type Surroundings } from './functions.js';
import { distinct, isKnown, UNKNOWN, type Values } from './values.js';

export interface Scope extends Surroundings {
  property(name: string): Values;
  /** Gives the metadata of the item that is being read. */
  metadata?(name: string): Values;
}

export const QUOTES = '\'"`';
const MAX_CALLS = 256;
const HEAD = /\s*(?:\[([\w.]+)\]::|(?=([a-z_][\w-]*))\2\s*)/iy;
const MEMBER = /\s*(?:\.\s*)?(\w+)\s*|\[(\d+)\]/y;

/** The index of the bracket that closes the one at `open`, or -1. */
export function closingBracket(text: string, open: number): number {
  for (let at = open, depth = 0; at < text.length; at += 1) {
    const character = text.charAt(at);
    if (QUOTES.includes(character)) at = text.indexOf(character, at + 1);
    else if (character === '(') depth += 1;
    else if (character === ')' && --depth === 0) return at;
    if (at === -1) break;
  }
  return -1;
}

function splitArguments(text: string): string[] {
  const parts: string[] = [];
  let start = 0;
  for (let at = 0; at !== -1 && at < text.length;) {
    const character = text.charAt(at);
    if (character === ',') {
      parts.push(text.slice(start, at));
      start = at + 1;
    } else if (character === '(') at = closingBracket(text, at);
    else if (QUOTES.includes(character)) at = text.indexOf(character, at + 1);
    if (at !== -1) at += 1;
  }
  if (text.trim() !== '') parts.push(text.slice(start));
  return parts.map((part) => part.trim().replace(/^(['"`])(.*)\1$/s, '$2'));
}

/** Replaces `$(…)` and `%(…)`. Item lists, and whatever needs a real machine, become unknown. */
export function expand(text: string, scope: Scope, depth = 0): Values {
  scope.budget.spend(text.length);
  if (!text.includes('(')) return [text];
  if (depth > LIMITS.nesting) scope.budget.refuse(`an expression is nested more than ${LIMITS.nesting} levels deep`);

  let results: Values = [''];
  let done = 0;
  const append = (literal: string, values: Values): void => {
    const joined = (before: string, value: string): string => {
      scope.budget.allow(before.length + literal.length + value.length);
      return before + literal + value;
    };
    results = distinct(results.flatMap((before) => values.map((value) => joined(before, value))));
  };
  for (const { index, 0: opener } of text.matchAll(/[$%@]\(/g)) {
    if (index < done) continue;
    const close = closingBracket(text, index + 1);
    if (close === -1) break;
    const body = text.slice(index + 2, close);
    const other = opener === '%(' ? scope.metadata?.(body.trim()) : undefined;
    append(text.slice(done, index), opener === '$(' ? evaluate(body, scope, depth + 1) : (other ?? [UNKNOWN]));
    done = close + 1;
  }
  if (done < text.length) append(text.slice(done), ['']);
  return results;
}

/** Only `Split` gives a list. */
type Operand = string | readonly string[];

function evaluate(body: string, scope: Scope, depth: number): Values {
  HEAD.lastIndex = 0;
  const [head, type, name = ''] = HEAD.exec(body) ?? [];
  if (head === undefined) return [UNKNOWN];
  let operands: readonly Operand[] = type === undefined ? scope.property(name) : [''];

  const end = body.trimEnd().length;
  for (let at = head.length; at < end;) {
    const staticType = at === head.length ? type : undefined;
    MEMBER.lastIndex = at;
    const [matched, member = 'get_item', index] = MEMBER.exec(body) ?? [];
    if (matched === undefined) return [UNKNOWN];
    at += matched.length;
    let written = index === undefined ? [] : [index];
    if (body[at] === '(') {
      const close = closingBracket(body, at);
      if (close === -1) return [UNKNOWN];
      written = splitArguments(body.slice(at + 1, close));
      at = close + 1;
    }
    const choices = written.map((each) => expand(each, scope, depth));
    if (choices.reduce((count, each) => count * each.length, operands.length) > MAX_CALLS) return [UNKNOWN];
    if (choices.length > MAX_CALLS) return [UNKNOWN];
    const calls = choices.reduce<string[][]>(
      (all, next) => all.flatMap((args) => next.map((arg) => [...args, arg])),
      [[]],
    );
    operands = operands.flatMap((operand) =>
      calls.map((args): Operand => {
        const inputs = [operand, args].flat();
        scope.budget.spend(
          inputs.reduce((sum, each) => sum + each.length, 0),
          inputs.length,
        );
        if (!inputs.every(isKnown)) return UNKNOWN;
        return staticType
          ? callStatic(`${staticType}::${member}`, args, scope)
          : callMethod(operand, member, args, scope);
      }),
    );
  }
  return distinct(operands.map((each) => (typeof each === 'string' ? each : each.join(';'))));
}
