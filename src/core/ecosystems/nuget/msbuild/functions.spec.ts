import fc from 'fast-check';
import { callMethod } from './functions.js';
import { Budget } from './values.js';

it('searches and replaces as the built-in string methods do', () => {
  const text = (maxLength) => fc.string({ unit: fc.constantFrom('a', 'b'), maxLength });
  fc.assert(
    fc.property(text(12), text(4), (whole, part) => {
      const call = (name, ...args) => callMethod(whole, name, args, { budget: new Budget('a.csproj') });
      expect(call('IndexOf', part)).toBe(String(whole.indexOf(part)));
      expect(call('LastIndexOf', part)).toBe(String(whole.lastIndexOf(part)));
      expect(call('Contains', part)).toBe(whole.includes(part) ? 'True' : 'False');
      if (part !== '') expect(call('Replace', part, 'x')).toBe(whole.replaceAll(part, 'x'));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
