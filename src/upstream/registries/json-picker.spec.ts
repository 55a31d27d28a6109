import fc from 'fast-check';
import { JsonPicker } from './json-picker.js';

function pick(text, fields, chunkSize = text.length) {
  const picker = new JsonPicker(fields);
  for (let at = 0; at < text.length; at += chunkSize) {
    picker.write(text.slice(at, at + chunkSize));
    picker.write('');
  }
  return picker.end();
}

function pruned(value, fields) {
  if (fields === true || typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => pruned(item, fields));
  const kept = Object.entries(value).flatMap(([name, field]) => {
    const wanted = fields[Object.hasOwn(fields, name) ? name : '*'];
    return wanted ? [[name, pruned(field, wanted)]] : [];
  });
  return Object.fromEntries(kept);
}

const text = fc.string({ unit: fc.constantFrom(...'"\\{}[]:, \né😀a'), maxLength: 6 });
const name = fc.oneof(fc.constantFrom('a', 'b', 'constructor'), text);
const { json, fields } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 5 },
    fc.oneof(text, fc.integer(), fc.constantFrom(null, true, false, 1.5e30)),
    fc.array(tie('json'), { maxLength: 3 }),
    fc.dictionary(name, tie('json'), { maxKeys: 4 }),
  ),
  fields: fc.dictionary(fc.constantFrom('a', 'b', '*'), fc.oneof({ maxDepth: 3 }, fc.constant(true), tie('fields'))),
}));

describe('JsonPicker', () => {
  it('keeps what JSON.parse gives for the fields, wherever the chunks end', () => {
    const property = fc.property(
      json,
      fields,
      fc.integer({ min: 1, max: 40 }),
      fc.nat(2),
      (value, kept, size, indent) => {
        const document = JSON.stringify(value, null, indent);
        expect(pick(document, kept, size)).toEqual(pruned(JSON.parse(document), kept));
      },
    );
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });

  it('refuses a document that is cut short anywhere', () => {
    const document = '{"a":{"b":[1,"}"],"c":{"d":"\\"}"}},"e":[{}]}';
    for (let length = 0; length < document.length; length++) {
      expect(() => pick(document.slice(0, length), { a: { b: true } })).toThrow(/JSON/);
    }
  });

  it.each([
    '{}{}',
    '{},',
    '{} x',
    'x{}',
    '{"a":[1}}',
    '{"a":1,}',
    '{,}',
    '{"a"}',
    '{a:1}',
    '{"a":1:2}',
    '{"a":}',
    '[1,]',
    '["a":1]',
    '{"a":{} 1}',
    '}',
  ])('refuses %s', (document) => expect(() => pick(document, { a: { b: true } })).toThrow(/JSON/));

  it('reads escaped names, and gives no object another prototype', () => {
    const picked = pick('{"\\u0061":1,"__proto__":{"b":2}}', { '*': true });
    expect([picked.a, picked.b]).toEqual([1, undefined]);
  });

  it('holds nothing of what it passes over', () => {
    const picker = new JsonPicker({ a: true });
    picker.write(`{"a":1,"readme":"${'x'.repeat(100_000)}`);
    expect(picker.size).toBeLessThan(100);
  });
});
