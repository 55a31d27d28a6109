// The dashboard's file picker uses this module too, so it must not depend on Node.

export interface Directive {
  /** What follows the mark, without the white space around it. */
  readonly text: string;
  /** The offsets of the mark and of the end of its line. */
  readonly start: number;
  readonly end: number;
}

export interface LeadingDirectives {
  readonly directives: readonly Directive[];
  /** False if the text ends before any code, so that the rest of a file might hold more. */
  readonly reachesCode: boolean;
}

const SPACE = /[\s\u0085]*/y;
const REST_OF_LINE = /[^\r\n\u0085\u2028\u2029]*/y;
const CONDITIONAL = /#[ \t]*if\b/y;

function after(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex : from;
}

/**
 * Finds the lines that start with `mark` at the top of a source file. As in C#, comments and other `#` lines may stand
 * between them, and the first code or `#if` ends them.
 */
export function leadingDirectives(text: string, mark: string): LeadingDirectives {
  const directives: Directive[] = [];
  // A last character may be half of a mark, or of the start of a comment.
  for (let at = after(SPACE, text, 0); at < text.length - 1; at = after(SPACE, text, at)) {
    if (text.startsWith('/*', at)) {
      const close = text.indexOf('*/', at + 2);
      at = close < 0 ? text.length : close + 2;
      continue;
    }
    const isLine = text.startsWith('//', at) || (text[at] === '#' && after(CONDITIONAL, text, at) === at);
    if (!isLine) return { directives, reachesCode: true };
    const end = after(REST_OF_LINE, text, at);
    if (text.startsWith(mark, at)) directives.push({ text: text.slice(at + mark.length, end).trim(), start: at, end });
    at = end;
  }
  return { directives, reachesCode: false };
}
