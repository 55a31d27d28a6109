import { DEFINITIONS } from '../ecosystems/index.js';
import { osvRecord } from '../../../test/support/osv-export.js';
import { AdvisoryIndex } from './advisory-index.js';
import { readOsvRecord } from './osv-record.js';
import { uncheckedGaps } from './unchecked-advisories.js';

const GIT = { ranges: [{ type: 'GIT', events: [{ introduced: '0' }, { fixed: 'a1b2c3d' }] }] };
const record = (id, ...entries) =>
  osvRecord({
    id,
    aliases: ['CVE-2020-0001'],
    affected: entries.map((entry) => ({ package: { ecosystem: 'NuGet', name: 'Lib' }, ...entry })),
  });

function gapsOf(records, unreadable = undefined, name = 'LIB') {
  const index = AdvisoryIndex.of(
    DEFINITIONS.nuget,
    records.map((each) => readOsvRecord(each, DEFINITIONS.nuget).advisory),
  );
  return uncheckedGaps(index, unreadable, [{ ecosystem: 'nuget', name, version: '1.0.0' }]);
}

it.each([
  ['only GIT ranges', [GIT]],
  ['only unreadable versions', [{ versions: ['nightly'] }]],
  ['no versions at all', [{}]],
  ['such an entry beside a good one', [{ versions: ['2.0.0'] }, GIT]],
])('names an advisory with %s', (_, entries) => {
  expect(gapsOf([record('A', ...entries)])).toEqual([
    { code: 'advisory-without-versions', message: expect.stringContaining('A (LIB)') },
  ]);
  expect(gapsOf([record('A', ...entries)], undefined, 'other')).toEqual([]);
});

it('is silent when versions accompany the GIT range, or an alias reports the flaw', () => {
  expect(gapsOf([record('A', { ...GIT, versions: ['2.0.0'] })])).toEqual([]);
  expect(gapsOf([record('A', GIT), record('B', { versions: ['1.0.0'] })])).toEqual([]);
});

it('names an unreadable record to its own package, and too many to all', () => {
  const unreadable = new Map([['lib', ['A']]]);
  expect(gapsOf([], unreadable)).toEqual([
    { code: 'advisory-unreadable', message: expect.stringContaining('A (LIB)') },
  ]);
  expect(gapsOf([], unreadable, 'other')).toEqual([]);
  expect(gapsOf([], 'too-many', 'other')).toMatchObject([{ code: 'advisory-unreadable' }]);
});
