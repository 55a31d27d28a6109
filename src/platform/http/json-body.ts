import { isAscii } from 'node:buffer';
import { Failure, messageOf } from '../../core/model/errors.js';
import { LIMITS } from '../../core/model/limits.js';
import { decodeText } from '../../core/model/decode-text.js';
import { findExcess, hasMoreBracketsThan } from '../../core/model/json-scan.js';
import { encodingOf } from '../../core/model/text-encoding.js';
import { ORDINARY_BODY_BYTES } from '../load/body-admission.js';
import { releaseBytes } from '../load/release-bytes.js';

/** More than any valid request holds. Validation costs far more per value than parsing does. */
const MAX_VALUES = 20_000;

/** class-transformer skips these, so validation would never report them as unknown. */
const HIDDEN_FIELDS = new Set(Object.getOwnPropertyNames(Object.prototype));

/** Uses up `bytes`. Away from the event loop, a body may as well be parsed before its shape is checked. */
export function parseJsonBody(bytes: Buffer, { onEventLoop } = { onEventLoop: true }): object {
  if (bytes.length === 0) return {};
  // `decodeText` is quicker, but keeps long text outside the heap, where only a full collection frees it.
  const text = encodingOf(bytes) === 'utf-8' && isAscii(bytes) ? bytes.toString() : decodeText(bytes);
  releaseBytes(bytes);
  // JSON.parse would spend seconds and a gigabyte on 32 MB of tiny values. Ordinary bodies are spared the scan.
  if (onEventLoop && (text.length > ORDINARY_BODY_BYTES || hasMoreBracketsThan(text, MAX_VALUES))) {
    const excess = findExcess(text, { depth: LIMITS.nesting, values: MAX_VALUES });
    if (excess) throw excess === 'depth' ? tooDeep() : tooManyValues();
  }
  let body: unknown;
  try {
    body = JSON.parse(text);
  } catch (error) {
    throw new Failure('invalid', `The request body is not valid JSON: ${messageOf(error)}.`);
  }
  if (typeof body !== 'object' || body === null || Array.isArray(body)) {
    throw new Failure('invalid', 'The request body must be a JSON object.');
  }
  checkShape(body, 1, { values: 0 });
  return body;
}

function checkShape(container: object, depth: number, seen: { values: number }): void {
  if (depth > LIMITS.nesting) throw tooDeep();
  seen.values += Array.isArray(container) ? container.length : Object.keys(container).length;
  if (seen.values > MAX_VALUES) throw tooManyValues();
  for (const [name, value] of Object.entries(container as Record<string, unknown>)) {
    if (HIDDEN_FIELDS.has(name)) throw new Failure('invalid', `${name} is not a known field.`);
    if (typeof value === 'object' && value !== null) checkShape(value, depth + 1, seen);
  }
}

function tooDeep(): Failure {
  return new Failure('invalid', `The request body is nested more than ${LIMITS.nesting} levels deep.`);
}

function tooManyValues(): Failure {
  return new Failure(
    'too-large',
    `The request body holds over ${MAX_VALUES} values; send at most ${LIMITS.files} files.`,
  );
}
