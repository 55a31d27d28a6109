// JSON.parse tells neither how deep a text is nested nor on which line a key stands. These functions do.
import { lineCounter } from './line-counter.js';

const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;

// The repeats are bounded, because a regular expression needs stack for each of them.
const STRING_CONTENT = /[^"\\]*(?:\\[^][^"\\]*){0,1000}/y;
const UP_TO_BRACKET = /[^"[\]{}]*(?:"[^"\\]*"[^"[\]{}]*){0,1000}/y;

const opens = (code: number): boolean => code === 0x7b || code === 0x5b;
const closes = (code: number): boolean => code === 0x7d || code === 0x5d;

function skip(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex : text.length;
}

function closingQuote(text: string, openingQuote: number): number {
  for (let at = openingQuote + 1; at < text.length;) {
    at = skip(STRING_CONTENT, text, at);
    if (text.charCodeAt(at) === QUOTE) return at;
    // The text may end in a lone backslash, which the pattern does not pass.
    if (at === text.length - 1) break;
  }
  return text.length;
}

/** The offset of the next bracket outside a string, or the text's length. */
function nextBracket(text: string, from: number): number {
  let at = skip(UP_TO_BRACKET, text, from);
  while (text.charCodeAt(at) === QUOTE) at = skip(UP_TO_BRACKET, text, closingQuote(text, at) + 1);
  return at;
}

function closingBracket(text: string, openingBracket: number): number {
  let at = openingBracket;
  for (let depth = 1; depth > 0 && at < text.length; depth += opens(text.charCodeAt(at)) ? 1 : -1) {
    at = nextBracket(text, at + 1);
  }
  return at;
}

/** The offsets of closing brackets, by those of their opening ones. Only long values near the top are in it. */
export type Outline = Map<number, number>;
const OUTLINED = { depth: 3, length: 100 };

/** The offset of the first bracket that lies deeper than `limit`. It fills `outline` on its way. */
export function findTooDeep(text: string, limit: number, outline?: Outline): number | undefined {
  const open: number[] = [];
  for (let at = nextBracket(text, 0); at < text.length; at = nextBracket(text, at + 1)) {
    if (opens(text.charCodeAt(at))) {
      if (open.push(at) > limit) return at;
      continue;
    }
    const start = open.pop() ?? at;
    if (open.length < OUTLINED.depth && at - start > OUTLINED.length) outline?.set(start, at);
  }
  return undefined;
}

/** The limit that JSON text passes first, if any. Its values are counted by commas and opening brackets. */
export function findExcess(text: string, limits: Record<'depth' | 'values', number>): 'depth' | 'values' | undefined {
  for (let at = 0, depth = 0, values = 0; at < text.length; at += 1) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = closingQuote(text, at);
    else if (closes(code)) depth -= 1;
    else if (opens(code) && ++depth > limits.depth) return 'depth';
    else if ((code === COMMA || opens(code)) && ++values > limits.values) return 'values';
  }
  return undefined;
}

interface WantedKey {
  readonly children: Map<string, WantedKey>;
  line?: number;
}

function want(root: WantedKey, path: readonly string[]): WantedKey {
  let node = root;
  for (const key of path) {
    const child = node.children.get(key) ?? { children: new Map<string, WantedKey>() };
    node.children.set(key, child);
    node = child;
  }
  return node;
}

/** The line of the last key of each path, from one pass, which an outline shortens. The text must be valid JSON. */
export function findKeyLines(
  text: string,
  paths: readonly (readonly string[])[],
  outline?: Outline,
): (number | undefined)[] {
  const root: WantedKey = { children: new Map() };
  const wanted = paths.map((path) => want(root, path));
  const lineAt = lineCounter(text);
  const open: WantedKey[] = [];
  let lastKey: WantedKey | undefined = root;
  let stringStart = 0;
  let stringEnd = 0;

  for (let at = 0; at < text.length; at += 1) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      stringStart = at;
      stringEnd = at = closingQuote(text, at);
    } else if (code === COLON) {
      lastKey = open.at(-1)?.children.get(stringAt(text, stringStart, stringEnd));
      if (lastKey) lastKey.line = lineAt(stringStart);
    } else if (opens(code)) {
      if (lastKey?.children.size) open.push(lastKey);
      else at = outline?.get(at) ?? closingBracket(text, at);
      lastKey = undefined;
    } else if (closes(code)) {
      open.pop();
      lastKey = undefined;
    }
  }
  return wanted.map((key) => key.line);
}

function stringAt(text: string, openingQuote: number, closing: number): string {
  const raw = text.slice(openingQuote + 1, closing);
  return raw.includes('\\') ? (JSON.parse(`"${raw}"`) as string) : raw;
}
