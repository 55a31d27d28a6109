import { decodeText } from '../../core/model/decode-text.js';
import { Failure, messageOf } from '../../core/model/errors.js';
import { findExcess } from '../../core/model/json-scan.js';
import { LIMITS } from '../../core/model/limits.js';

/** No valid request holds this many values. Validation costs far more per value than parsing does. */
const MAX_VALUES = 20_000;

/** class-transformer skips these names, so validation would never report them as unknown. */
const HIDDEN_FIELDS = new Set(Object.getOwnPropertyNames(Object.prototype));

export function parseJsonBody(bytes: Buffer): object {
  if (bytes.length === 0) return {};
  const text = decodeText(bytes);
  // The text is checked first because JSON.parse would spend seconds and a gigabyte on 32 MB of tiny values.
  const excess = findExcess(text, { depth: LIMITS.nesting, values: MAX_VALUES });
  if (excess === 'depth') {
    throw new Failure('invalid', `The request body is nested more than ${LIMITS.nesting} levels deep.`);
  }
  if (excess === 'values') {
    const advice = `send at most ${LIMITS.files} files`;
    throw new Failure('too-large', `The request body holds over ${MAX_VALUES} values; ${advice}.`);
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
  refuseHiddenFields(body);
  return body;
}

function refuseHiddenFields(container: object): void {
  for (const [name, value] of Object.entries(container as Record<string, unknown>)) {
    if (HIDDEN_FIELDS.has(name)) throw new Failure('invalid', `${name} is not a known field.`);
    if (typeof value === 'object' && value !== null) refuseHiddenFields(value);
  }
}
