import type { SourceFile } from './audit-request.js';
import { Failure } from './errors.js';
import { LIMITS } from './limits.js';
import { lineCounter } from './line-counter.js';

/** A merge conflict is named before the syntax error that it causes. */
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

/** The code of the one failure of a manifest that refuses its whole tree. */
export const TOO_MANY_PACKAGES = 'too_many_packages';

export function checkPackageCount(count: number, subject = 'The manifest'): void {
  if (count <= LIMITS.packages) return;
  throw new Failure('too-large', `${subject} has more than ${LIMITS.packages} packages.`, TOO_MANY_PACKAGES);
}
