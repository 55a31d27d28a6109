// https://learn.microsoft.com/visualstudio/msbuild/msbuild-conditions
import { LIMITS } from '../../../model/limits.js';
import { closingBracket } from './expand.js';
import { compareVersions } from './functions.js';
import { agreed, and, isKnown, not, or, sameText, type Truth, unescape, type Values } from './values.js';

export interface ConditionScope {
  /** `againstEmpty` marks the idiom `'$(Name)' == ''`, which asks whether something is set. */
  expand(text: string, againstEmpty: boolean): Values;
  exists(path: string): Truth;
}

interface Token {
  readonly kind: 'symbol' | 'word' | 'text';
  readonly text: string;
}

const SYMBOL_OR_WORD = /(==|!=|<=|>=|[<>!()])|[\w.+-]+/y;
const NUMBER = /^(?:[+-]?\d+(?:\.\d*)?|0x[\da-f]+)$/i;
const COMPARISONS = ['==', '!=', '<', '<=', '>', '>='];

const startsExpression = (text: string, at: number): boolean => '$@%'.includes(text.charAt(at)) && text[at + 1] === '(';

/** An expression inside a quoted string may hold quotes of its own. */
function closingQuote(text: string, open: number): number {
  for (let at = open + 1; at > 0 && at < text.length; at += 1) {
    if (text[at] === "'") return at;
    if (startsExpression(text, at)) at = closingBracket(text, at + 1);
  }
  return -1;
}

function tokenize(text: string): Token[] | undefined {
  const tokens: Token[] = [];
  for (let at = 0; at < text.length; at += 1) {
    if (/\s/.test(text.charAt(at))) continue;
    const quoted = text[at] === "'";
    if (quoted || startsExpression(text, at)) {
      const end = quoted ? closingQuote(text, at) : closingBracket(text, at + 1);
      if (end === -1) return undefined;
      tokens.push({ kind: 'text', text: quoted ? text.slice(at + 1, end) : text.slice(at, end + 1) });
      at = end;
      continue;
    }
    SYMBOL_OR_WORD.lastIndex = at;
    const match = SYMBOL_OR_WORD.exec(text);
    if (!match) return undefined;
    tokens.push({ kind: match[1] ? 'symbol' : 'word', text: match[0] });
    at += match[0].length - 1;
  }
  return tokens;
}

export function asBoolean(text: string): Truth {
  if (/^(?:true|on|yes|!false|!off|!no)$/i.test(text)) return true;
  return /^(?:false|off|no|!true|!on|!yes)$/i.test(text) ? false : undefined;
}

function compare(left: string, operator: string, right: string): Truth {
  if (!isKnown(left) || !isKnown(right)) return undefined;
  const numeric = NUMBER.test(left) && NUMBER.test(right);
  if (operator === '==' || operator === '!=') {
    const sameBoolean = asBoolean(left) !== undefined && asBoolean(left) === asBoolean(right);
    const equal = numeric ? Number(left) === Number(right) : sameBoolean || sameText(left, right);
    return equal === (operator === '==');
  }
  const order = numeric ? Number(left) - Number(right) : compareVersions(left, right);
  if (Number.isNaN(order)) return undefined;
  return order === 0 ? operator.endsWith('=') : order < 0 === operator.startsWith('<');
}

class ConditionReader {
  private at = 0;
  private malformed = false;

  constructor(
    private readonly tokens: readonly Token[],
    private readonly scope: ConditionScope,
  ) {}

  read(): Truth {
    const truth = this.either(0);
    return this.malformed || this.at < this.tokens.length ? undefined : truth;
  }

  private take(wanted: string): boolean {
    const token = this.tokens[this.at];
    const found = token !== undefined && token.kind !== 'text' && sameText(token.text, wanted);
    if (found) this.at += 1;
    return found;
  }

  private either(depth: number): Truth {
    let truth = this.both(depth);
    while (this.take('or')) truth = or(truth, this.both(depth));
    return truth;
  }

  private both(depth: number): Truth {
    let truth = this.factor(depth);
    while (this.take('and')) truth = and(truth, this.factor(depth));
    return truth;
  }

  private factor(depth: number): Truth {
    this.malformed ||= depth > LIMITS.nesting;
    if (this.malformed) return undefined;
    if (this.take('!')) return not(this.factor(depth + 1));
    if (this.take('(')) return this.closed(this.either(depth + 1));

    const left = this.operand();
    if (this.take('(')) return this.closed(agreed(this.valuesOf(this.operand()).map((each) => this.call(left, each))));
    const operator = COMPARISONS.find((each) => this.take(each));
    if (!operator) return agreed(this.valuesOf(left).map(asBoolean));
    const right = this.operand();
    const rights = this.valuesOf(right, left === '');
    return agreed(this.valuesOf(left, right === '').flatMap((a) => rights.map((b) => compare(a, operator, b))));
  }

  private closed(truth: Truth): Truth {
    if (!this.take(')')) this.malformed = true;
    return truth;
  }

  private operand(): string {
    const token = this.tokens[this.at++];
    if (!token || token.kind === 'symbol') this.malformed = true;
    return token?.text ?? '';
  }

  private valuesOf(text: string, againstEmpty = false): Values {
    return this.scope.expand(text, againstEmpty).map(unescape);
  }

  private call(name: string, argument: string): Truth {
    if (!isKnown(argument)) return undefined;
    if (sameText(name, 'Exists')) return argument.trim() !== '' && this.scope.exists(argument.trim());
    return sameText(name, 'HasTrailingSlash') ? /[\\/]$/.test(argument) : undefined;
  }
}

/** A condition that cannot be read is undecided, so that what it guards is kept. */
export function evaluateCondition(text: string, scope: ConditionScope): Truth {
  const tokens = tokenize(text);
  return tokens && (tokens.length === 0 || new ConditionReader(tokens, scope).read());
}
