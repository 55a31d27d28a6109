import { failure } from '../../../test/support/core-audit.js';
import { readYaml } from './read-yaml.js';

const read = (content) => readYaml({ path: 'a.yaml', content });
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

it('reads every document, with scalars as text and the lines of keys', () => {
  const { documents, lineOf } = read('a: &x [1.10]\nb: *x\n---\n__proto__:\n  c: true\n');
  expect(JSON.stringify(documents)).toBe('[{"a":["1.10"],"b":["1.10"]},{"__proto__":{"c":"true"}}]');
  expect(lineOf(documents[1].__proto__)).toBe(4);
});

it('reads nesting up to the limit', () => {
  expect(read(nested(200)).documents).toHaveLength(1);
});

const bomb = Array.from({ length: 40 }, (_, at) => `k${at + 1}: &a${at + 1} [*a${at}, *a${at}]`).join('\n');

it.each([
  ['a repeated key', 'a: 1\na: 2', 'invalid', /"a" is repeated at line 2/],
  ['bad syntax', 'a: 1\nb: "x" y', 'invalid', /not valid YAML: .* at line 2/],
  ['a cycle of aliases', 'a: &x [*x]', 'invalid', /no anchor/],
  ['aliases that multiply', `k: &a0 x\n${bomb}`, 'too-large', /expand too far at line/],
  ['nesting past the limit', nested(201), 'too-large', /nested more than 200/],
  ['nesting far past the limit', nested(100_000), 'too-large', /nested more than 200/],
  ['too many values', `[${'a,'.repeat(2_000_001)}]`, 'too-large', /values/],
])('refuses %s', (_name, content, kind, message) => {
  expect(() => read(content)).toThrow(expect.objectContaining(failure(kind, message)));
});
