import { printParseErrorCode, visit, type ParseOptions } from 'jsonc-parser';
import type { SourceFile } from './audit-request.js';
import { LIMITS } from './limits.js';
import { nestingFailure, syntaxFailure } from './file-failures.js';
import { findKeyLines, findTooDeep, type Outline } from './json-scan.js';
import { lineCounter } from './line-counter.js';

export type JsonObject = Readonly<Record<string, unknown>>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Finds a property in any letter case, as .NET's JSON readers may. */
export function propertyOf(object: JsonObject, name: string): unknown {
  return object[name] ?? Object.entries(object).find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
}

export interface JsonDocument {
  readonly value: unknown;
  /** Gives the line of the last key of each path. */
  readonly keyLines: (paths: readonly (readonly string[])[]) => (number | undefined)[];
}

export function readJsonDocument(file: SourceFile): JsonDocument {
  const outline: Outline = new Map();
  return { value: readJson(file, outline), keyLines: (paths) => findKeyLines(file.content, paths, outline) };
}

export function readJson(file: SourceFile, outline?: Outline): unknown {
  // The depth is checked first, because JSON.parse spends seconds on megabytes of open brackets.
  const tooDeep = findTooDeep(file.content, LIMITS.nesting, outline);
  if (tooDeep !== undefined) throw nestingFailure(file, lineCounter(file.content)(tooDeep));
  try {
    return JSON.parse(file.content);
  } catch {
    // The engine's own message differs between Node versions, often lacks a position, and quotes the file.
    readJsonc(file, { disallowComments: true });
    throw syntaxFailure(file, 'JSON', 'a syntax error');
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

export interface JsoncDocument {
  /** Its objects have no prototype. */
  readonly value: unknown;
  /** Gives the line on which an object or array starts. */
  readonly lineOf: (collection: unknown) => number | undefined;
}

/** Reads JSON that may have comments and trailing commas. */
export function readJsonc(file: SourceFile, options: ParseOptions = { allowTrailingComma: true }): JsoncDocument {
  const top: unknown[] = [];
  const open: (unknown[] | Record<string, unknown>)[] = [];
  const lines = new Map<unknown, number>();
  let key = '';
  const add = (value: unknown): void => {
    const parent = open.at(-1) ?? top;
    if (Array.isArray(parent)) parent.push(value);
    else parent[key] = value;
  };
  const begin = (collection: (typeof open)[number], lineFromZero: number): void => {
    if (open.length >= LIMITS.nesting) throw nestingFailure(file, lineFromZero + 1);
    lines.set(collection, lineFromZero + 1);
    add(collection);
    open.push(collection);
  };
  visit(
    file.content,
    {
      onObjectBegin: (_offset, _length, line) => begin(Object.create(null) as Record<string, unknown>, line),
      onArrayBegin: (_offset, _length, line) => begin([], line),
      onObjectProperty: (name) => void (key = name),
      onLiteralValue: add,
      onObjectEnd: () => open.pop(),
      onArrayEnd: () => open.pop(),
      onError(code, offset, _length, lineFromZero) {
        const cause = offset >= file.content.length ? 'it ends too early' : CAUSES[printParseErrorCode(code)];
        throw syntaxFailure(file, 'JSON', cause ?? 'a syntax error', lineFromZero + 1);
      },
    },
    options,
  );
  return { value: top[0], lineOf: (collection) => lines.get(collection) };
}
