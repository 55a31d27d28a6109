import type { SourceFile } from './audit-request.js';
import { Failure } from './errors.js';
import { LIMITS } from './limits.js';
import { lineCounter } from './line-counter.js';

/** Gives a file without its byte order mark, and refuses one that holds NUL characters. */
export function checkedText({ path, content }: SourceFile): SourceFile {
  // A binary file that names its format in a `#!` line is left to its parser, which can give better advice.
  if (content.includes('\0') && !content.startsWith('#!')) {
    throw new Failure(
      'invalid',
      `${path} holds NUL characters, so it is probably UTF-16 that was saved without a byte order mark, or that the sender read as UTF-8; save it as UTF-8.`,
    );
  }
  return { path, content: content.replace(/^\uFEFF+/, '') };
}

/** A merge conflict is named in place of the syntax error that it causes. */
export function syntaxFailure(file: SourceFile, format: string, cause: string, line?: number): Failure {
  const conflict = /^(?:<{7}|>{7})(?: |$)/m.exec(file.content);
  if (conflict) {
    const markerLine = lineCounter(file.content)(conflict.index);
    return new Failure('invalid', `${file.path} has an unresolved merge conflict at line ${markerLine}.`);
  }
  const where = line === undefined ? '' : ` at line ${line}`;
  return new Failure('invalid', `${file.path} is not valid ${format}: ${cause}${where}.`);
}

export function nestingFailure(file: SourceFile, line: number): Failure {
  return new Failure('too-large', `${file.path} is nested more than ${LIMITS.nesting} levels deep at line ${line}.`);
}

export function shapeFailure(file: SourceFile, expected: string, cause: string): Failure {
  return new Failure('invalid', `${file.path} is not ${expected}: ${cause}.`);
}

/** A manifest that fails with this code refuses its whole tree. Any other failure concerns that manifest alone. */
export const TOO_MANY_PACKAGES = 'too_many_packages';

export function checkPackageCount(count: number, subject = 'The manifest'): void {
  if (count <= LIMITS.packages) return;
  throw new Failure('too-large', `${subject} has more than ${LIMITS.packages} packages.`, TOO_MANY_PACKAGES);
}
