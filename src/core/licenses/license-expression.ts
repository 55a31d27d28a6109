import { spdxException, spdxId } from './license-names.js';

export interface LicenseTerm {
  /** An SPDX id, or else the name as written. */
  readonly name: string;
  readonly isSpdx: boolean;
  readonly plus: boolean;
  readonly exception?: string;
}

export interface LicenseGroup {
  readonly operator: 'AND' | 'OR';
  readonly parts: readonly LicenseExpression[];
}

export type LicenseExpression = LicenseTerm | LicenseGroup;

/** Longer text is a pasted licence or an attack on the parser, and is not read as an expression. */
export const MAX_EXPRESSION_LENGTH = 2_000;
const MAX_DEPTH = 50;
const SYNTAX = /^(\(|\)|and|or|with)$/i;

/**
 * Reads the grammar of SPDX 2.3, annex D. The SPDX project's parser refuses a whole expression over one name in
 * another letter case or outside its list; packages declare both, and the rest of the expression still counts.
 */
export function parseLicense(text: string): LicenseExpression | undefined {
  if (text.length > MAX_EXPRESSION_LENGTH || /^\s*see licen[cs]e in\b/i.test(text)) return undefined;
  const spaced = text
    .replace(/\blibrary or (?=lesser\b)/gi, '')
    .replace(/\s+/g, ' ')
    .replace(/,? or (any )?(later|newer|higher|greater|above)( version)?\b/gi, '+');
  const tokens: string[] = spaced.match(/[()]|[^ ()]+/g) ?? [];
  let at = 0;

  function take(token: string): boolean {
    const found = tokens[at]?.toUpperCase() === token;
    if (found) at++;
    return found;
  }

  function name(): string {
    const start = at;
    while (!SYNTAX.test(tokens[at] ?? ')')) at++;
    return tokens.slice(start, at).join(' ');
  }

  function operand(depth: number): LicenseExpression | undefined {
    if (take('(')) {
      const inner = depth < MAX_DEPTH ? group('OR', depth + 1) : undefined;
      return take(')') ? inner : undefined;
    }
    const written = name();
    const exception = take('WITH') ? name() : undefined;
    // In "GPL 2 or 3", the 3 is no licence of its own.
    return /^v?[\d.+]*$/i.test(written) || exception === '' ? undefined : termOf(written, exception);
  }

  function group(operator: LicenseGroup['operator'], depth: number): LicenseExpression | undefined {
    const parts: LicenseExpression[] = [];
    do {
      const part = operator === 'OR' ? group('AND', depth) : operand(depth);
      if (!part) return undefined;
      parts.push(...('parts' in part && part.operator === operator ? part.parts : [part]));
    } while (take(operator));
    return parts.length === 1 ? parts[0] : { operator, parts };
  }

  const parsed = group('OR', 0);
  const expression = at === tokens.length ? parsed : undefined;
  return expression && termsOf(expression).every(({ isSpdx }) => isSpdx) ? expression : (asTitle(spaced) ?? expression);
}

/** A title may hold "and", "or" or a remark in parentheses. */
function asTitle(text: string): LicenseTerm | undefined {
  if (/[()]|\bwith\b/i.test(text.replace(/\([^()]*\)/g, ''))) return undefined;
  const term = termOf(text.trim(), undefined);
  return term.isSpdx ? term : undefined;
}

function termOf(written: string, exception: string | undefined): LicenseTerm {
  const plus = written.endsWith('+');
  const name = plus ? written.slice(0, -1).trim() : written;
  const id = spdxId(name);
  return { name: id ?? name, isSpdx: !!id, plus, exception: exception && (spdxException(exception) ?? exception) };
}

export function termsOf(expression: LicenseExpression): LicenseTerm[] {
  return 'parts' in expression ? expression.parts.flatMap(termsOf) : [expression];
}

/** The canonical text, with parentheses around inner groups only. */
export function formatLicense(expression: LicenseExpression): string {
  if ('parts' in expression) {
    const parts = expression.parts.map((part) => ('parts' in part ? `(${formatLicense(part)})` : formatLicense(part)));
    return [...new Set(parts)].join(` ${expression.operator} `);
  }
  return expression.name + (expression.plus ? '+' : '') + (expression.exception ? ` WITH ${expression.exception}` : '');
}

/** Whether the text is a placeholder that says nothing about the licence. */
export function isUnknownLicense(text: string): boolean {
  return /^(unknown|noassertion|)$/i.test(text.trim());
}
