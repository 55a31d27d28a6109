import { printParseErrorCode, visit } from 'jsonc-parser';
import type { SourceFile } from './audit-request.js';
import type { Failure } from './errors.js';
import { LIMITS } from './limits.js';
import { nestingFailure, syntaxFailure } from './file-failures.js';
import { findTooDeep } from './json-scan.js';
import { lineCounter } from './line-counter.js';

export type JsonObject = Readonly<Record<string, unknown>>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function readJson(file: SourceFile): unknown {
  // Checked first, because JSON.parse spends seconds on megabytes of open brackets.
  const tooDeep = findTooDeep(file.content, LIMITS.nesting);
  if (tooDeep !== undefined) throw nestingFailure(file, lineCounter(file.content)(tooDeep));
  try {
    return JSON.parse(file.content);
  } catch {
    throwFirstError(file);
  }
}

const CAUSES: Readonly<Record<string, string>> = {
  InvalidSymbol: 'unexpected text',
  InvalidCommentToken: 'a comment',
  PropertyNameExpected: 'a quoted property name was expected',
  ValueExpected: 'a value was expected',
  ColonExpected: 'a colon was expected',
  CommaExpected: 'a comma was expected',
  CloseBraceExpected: 'a closing brace was expected',
  CloseBracketExpected: 'a closing bracket was expected',
  EndOfFileExpected: 'text follows the end of the document',
  UnexpectedEndOfString: 'a string is not closed',
  InvalidCharacter: 'a control character in a string',
  InvalidEscapeCharacter: 'a bad escape in a string',
  InvalidUnicode: 'a bad escape in a string',
};

/** The engine's own message differs between Node versions, often lacks a position, and quotes the file. */
function throwFirstError(file: SourceFile): never {
  const failure = (cause: string, line?: number): Failure => syntaxFailure(file, 'JSON', cause, line);
  visit(
    file.content,
    {
      onError(code, offset, _length, lineFromZero) {
        const cause = offset >= file.content.length ? 'it ends too early' : CAUSES[printParseErrorCode(code)];
        throw failure(cause ?? 'a syntax error', lineFromZero + 1);
      },
    },
    { disallowComments: true },
  );
  throw failure('a syntax error');
}
