import fc from 'fast-check';
import { findKeyLines, findTooDeep } from './json-scan.js';
import { readJson, readJsonc, readJsonDocument } from './read-json.js';

const read = (content) => readJson({ path: 'web/package.json', content });

it.each([
  ['{\n"a": 1,\n}', 'a quoted property name was expected at line 3'],
  ['{\r\n"a": 1\r\n"b": 2}', 'a comma was expected at line 3'],
  ['{\n// note\n}', 'a comment at line 2'],
  ['{\n"a": {\n"b": 1', 'it ends too early at line 3'],
  ['{}\n{}', 'text follows the end of the document at line 2'],
  ['<html>', 'unexpected text at line 1'],
])('names the file, cause and line of the error in %j', (content, cause) => {
  expect(() => read(content)).toThrow(`web/package.json is not valid JSON: ${cause}.`);
});

it('names a merge conflict', () => {
  const content = '{\r\n<<<<<<< HEAD\r\n"a": 1\r\n=======\r\n"a": 2\r\n>>>>>>> other\r\n}';
  expect(() => read(content)).toThrow('web/package.json has an unresolved merge conflict at line 2.');
});

it('reads 200 levels and refuses 201', () => {
  const nested = (depth) => '[\n'.repeat(depth) + ']\n'.repeat(depth);
  expect(read(nested(200))).toHaveLength(1);
  expect(() => read(nested(201))).toThrow(/more than 200 levels deep at line 201/);
});

it('measures nesting exactly, whatever brackets, quotes and backslashes the strings hold', () => {
  const text = fc.string({ unit: fc.constantFrom(...'[]{}",\\\n'), maxLength: 6 });
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 6 },
      text,
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(text, tie('value'), { maxKeys: 3 }),
    ),
  }));
  const depthOf = (each) => (typeof each === 'string' ? 0 : 1 + Math.max(0, ...Object.values(each).map(depthOf)));
  fc.assert(
    fc.property(value, fc.nat(2), fc.nat(6), (document, indent, limit) => {
      expect(findTooDeep(JSON.stringify(document, null, indent), limit) !== undefined).toBe(depthOf(document) > limit);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

it('finds keys by their whole path, through escapes and past look-alikes', () => {
  const text = '{"x": {"b": "\\"a\\": {"},\n"list": [{"a": {"b": 0}}],\n"a": {\n"b": 1,\n"c\\/d": 2}}';
  expect(findKeyLines(text, [['a', 'c/d'], ['a', 'b'], ['b']])).toEqual([5, 4, undefined]);
});

it('finds the same lines with the outline that reading a document leaves', () => {
  const long = { text: '"}]'.repeat(50), inner: { b: [{ b: 'x'.repeat(200) }] } };
  const content = JSON.stringify({ before: long, a: { first: long, b: long }, b: 1 }, null, 1);
  const paths = [['a', 'b'], ['a', 'b', 'inner', 'b'], ['b'], ['c']];
  expect(readJsonDocument({ path: 'a', content }).keyLines(paths)).toEqual([23, 26, 34, undefined]);
  expect(findKeyLines(content, paths)).toEqual([23, 26, 34, undefined]);
});

it('reads comments and trailing commas where they are allowed, with the lines of collections', () => {
  const { value, lineOf } = readJsonc({ path: 'a', content: '{ // "[\n"__proto__": [1,],\n/* } */ "b": {},\n}' });
  expect(JSON.stringify(value)).toBe('{"__proto__":[1],"b":{}}');
  expect(lineOf(value.b)).toBe(3);
  expect(() => readJsonc({ path: 'a', content: `// "\n${'['.repeat(100_000)}` })).toThrow(/more than 200 levels/);
});
