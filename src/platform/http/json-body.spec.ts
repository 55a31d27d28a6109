import { parseJsonBody } from './json-body.js';

const parse = (text) => parseJsonBody(Buffer.from(text));
/** The text is never closed, so JSON.parse would give another error if it were reached. */
const unfinished = (unit) => `{"files":[${unit.repeat(2 ** 25 / unit.length)}`;

test.each([
  ['tiny values', '0,', 'over 20000 values'],
  ['deep nesting', '[', 'nested more than 200'],
  ['few commas between nested lists', `${'['.repeat(190)}${']'.repeat(190)},${' '.repeat(2000)}`, 'over 20000 values'],
])('32 MB of %s is refused before it is parsed', (_, unit, cause) => {
  expect(() => parse(unfinished(unit))).toThrow(cause);
});

test('the longest valid lists, and brackets inside text, are within the limits', () => {
  const files = Array.from({ length: 2000 }, () => ({ path: 'a', content: '"[{,\\'.repeat(50) }));
  const body = { manifests: files, files, skipped: files, licensePolicy: { allowlist: Array(1000).fill('MIT') } };
  expect(parse(JSON.stringify(body))).toEqual(body);
});
