import fc from 'fast-check';
import { licenseJudge, unrecognizedLicenses } from './license-policy.js';

const allowing = (...licenses) => licenseJudge({ mode: 'allowlist', licenses });
const blocking = (...licenses) => licenseJudge({ mode: 'blocklist', licenses });

describe('an allowlist', () => {
  it.each([
    ['mit', ['MIT'], true],
    ['(GPL-3.0 OR MIT)', ['MIT'], true],
    ['Apache-2.0 AND MIT', ['MIT', 'Apache 2.0'], true],
    ['Apache-2.0 AND MIT', ['MIT'], false],
    ['MIT OR ISC AND Zlib', ['MIT'], true],
    ['(MIT OR ISC) AND Zlib', ['MIT'], false],
    ['Zlib AND MIT', ['(MIT AND Zlib)'], true],
    ['Zlib', ['MIT AND Zlib'], false],
    ['GPL-3.0', ['GPL-3.0-only'], true],
    ['GPL-2.0+', ['GPL-3.0-only'], true],
    ['GPL-3.0-or-later', ['GPL-2.0-only'], false],
    ['GPL-3.0-only', ['GPL-2.0-or-later'], true],
    ['GPL', ['GPL-3.0-only'], false],
    ['Apache-2.0 WITH LLVM-exception', ['Apache-2.0'], true],
    ['Apache-2.0 WITH Commons-Clause', ['Apache-2.0'], false],
    ['GPL-2.0-with-classpath-exception', ['GPL-2.0-only WITH Classpath-exception-2.0'], true],
    ['GPL-2.0-only', ['GPL-2.0-only WITH Classpath-exception-2.0'], false],
    ['UNLICENSED', ['Unlicense'], false],
    ['Public Domain', ['public domain'], true],
    ['SEE LICENSE IN EULA', ['see license in eula'], true],
    ['SEE LICENSE IN x OR MIT', ['MIT'], false],
    ['MIT', [], false],
    ['unknown', ['MIT'], false],
    [null, ['MIT'], false],
  ])('judges %s by %j: passes is %s', (license, list, passes) => {
    expect(allowing(...list)(license) === undefined).toBe(passes);
  });

  it('names only the licences at fault', () => {
    expect(allowing('MIT')('MIT AND (Zlib OR ISC)')).toBe('Zlib, ISC are not on the allowlist');
  });
});

describe('a blocklist', () => {
  it.each([
    ['GPL-3.0-only', ['gpl-3.0'], false],
    ['GPL-3.0', ['GPL-3.0-only'], false],
    ['GPL-3.0-or-later', ['GPL-3.0'], false],
    ['GPL-2.0+', ['GPL-2.0-only'], false],
    ['GPL-2.0-or-later', ['GPL-3.0-only'], true],
    ['LGPL-3.0-only', ['GPL-3.0'], true],
    ['MIT OR GPL-3.0', ['GPL-3.0'], true],
    ['MIT AND GPL-3.0', ['GPL-3.0'], false],
    ['GPL-3.0-only WITH GCC-exception-3.1', ['GPL-3.0'], false],
    ['Apache-2.0 WITH Commons-Clause', ['Commons-Clause'], false],
    ['GPL-2.0-only', ['GPL-2.0 OR GPL-3.0'], false],
    ['GPL', ['GPL-3.0'], false],
    ['GPL 2 or 3', ['GPL-3.0'], false],
    ['AGPL-3.0-only', ['AGPL'], false],
    ['GNU GENERAL PUBLIC LICENSE Version 3, 29 June 2007', ['GPL-3.0-only'], false],
    ['GNU GENERAL PUBLIC LICENSE Version 2, June 1991', ['GPL-3.0-only'], true],
    ['GNU LESSER GENERAL PUBLIC LICENSE Version 3, 29 June 2007 (see COPYING)', ['GPL-3.0-only'], true],
    ['Licensed under the GNU Affero General Public License v3.0. See LICENSE.', ['AGPL-3.0-only'], false],
    ['Licensed under the GNU Affero General Public License v3.0. See LICENSE.', ['GPL-3.0-only'], true],
    ['GNU General Public License, version 2 or 3', ['GPL-3.0-only'], false],
    ['GNU General Public License v3 or later (GPLv3+)', ['GPL-3.0-only'], false],
    ['under the GNU General Public License as published by the Free Software Foundation', ['GPL-3.0-only'], false],
    ['GNU Library or Lesser General Public License', ['LGPL-2.1-only'], false],
    ['MIT AND Server Side Public License, v 1, by MongoDB', ['SSPL-1.0'], false],
    ['MIT OR GNU General Public License v3, by the FSF', ['GPL-3.0-only'], true],
    ['Open Software License v. 3.0 (see the file)', ['OSL-3.0'], false],
    ['MIT/GPLv3', ['GPL-3.0'], false],
    ['(GPL-3.0-only', ['GPL-3.0'], false],
    ['UNLICENSED', ['unlicensed'], false],
    ['unknown', ['GPL-3.0'], true],
    [null, ['GPL-3.0'], true],
  ])('judges %s by %j: passes is %s', (license, list, passes) => {
    expect(blocking(...list)(license) === undefined).toBe(passes);
  });

  it('names only the licences at fault', () => {
    expect(blocking('GPL-3.0')('MIT AND GPL-3.0-only')).toBe('GPL-3.0-only is on the blocklist');
  });

  it('knows a pasted licence by its heading', () => {
    const text = `GNU GENERAL PUBLIC LICENSE\nVersion 3\n${'Terms. '.repeat(400)}GNU Affero General Public License`;
    expect([blocking('GPL-3.0')(text), blocking('AGPL-3.0')(text)]).toEqual(['GPL-3.0 is on the blocklist', undefined]);
  });
});

describe('both modes', () => {
  it.each([
    ['nested', `${'('.repeat(900)}GPL-3.0${')'.repeat(900)}`],
    ['long', `${'MIT AND '.repeat(100_000)}GPL-3.0`],
  ])('refuse a very %s expression with a short reason', (_, license) => {
    expect(blocking('GPL-3.0')(license)).toBe('GPL-3.0 is on the blocklist');
    expect(allowing('MIT')(license)).toMatch(/^.{100}… is not on the allowlist$/);
  });

  it('agree with Boolean logic', () => {
    const { tree } = fc.letrec((tie) => ({
      tree: fc.oneof(
        { maxDepth: 4 },
        fc.constantFrom({ text: 'MIT', passes: true }, { text: 'Zlib', passes: false }),
        fc.tuple(tie('tree'), fc.constantFrom('AND', 'OR'), tie('tree')).map(([a, operator, b]) => ({
          text: `(${a.text} ${operator} ${b.text})`,
          passes: operator === 'AND' ? a.passes && b.passes : a.passes || b.passes,
        })),
      ),
    }));
    const judges = [allowing('MIT'), blocking('Zlib')];
    fc.assert(
      fc.property(tree, ({ text, passes }) => judges.every((judge) => (judge(text) === undefined) === passes)),
      { seed: 1 },
    );
  });
});

describe('unrecognizedLicenses', () => {
  it('lists the entries that name no known licence', () => {
    const licenses = ['gpl-3.0', 'GLP-3.0', 'AGPL', 'UNLICENSED', 'LicenseRef-Acme', 'MIT OR Apach-2.0', 'BSD', ''];
    expect(unrecognizedLicenses({ mode: 'blocklist', licenses })).toEqual(['GLP-3.0', 'MIT OR Apach-2.0', 'BSD', '']);
  });
});
