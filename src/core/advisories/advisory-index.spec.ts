import { DEFINITIONS } from '../ecosystems/index.js';
import { osvRecord } from '../../../test/support/osv-export.js';
import { AdvisoryIndex } from './advisory-index.js';
import { readOsvRecord } from './osv-record.js';

const indexOf = (records, ecosystem = 'npm') =>
  AdvisoryIndex.of(
    DEFINITIONS[ecosystem],
    records.map(
      (fields) => readOsvRecord(osvRecord({ name: 'pkg', ecosystem, ...fields }), DEFINITIONS[ecosystem]).advisory,
    ),
  );
const withEvents = (...events) => ({
  affected: [{ package: { ecosystem: 'npm', name: 'pkg' }, ranges: [{ type: 'SEMVER', events }] }],
});
const ids = (found) => found.map(({ id }) => id);

it('takes the fix from the interval that holds the version, prereleases included', () => {
  const index = indexOf([
    {
      id: 'A',
      ...withEvents(
        { introduced: '0' },
        { fixed: '1.5.0' },
        { introduced: '2.0.0' },
        { fixed: '2.1.0' },
        { introduced: '3.0.0' },
      ),
    },
  ]);
  const fixes = ['1.4.1-lts.1', '1.5.0', '2.0.3', '3.0.0'].map(
    (version) => index.match('pkg', version)[0]?.fixedVersion,
  );
  expect(fixes).toEqual(['1.5.0', undefined, '2.1.0', '']);
});

it('invents no fix from last_affected', () => {
  const index = indexOf([{ id: 'A', ...withEvents({ introduced: '0' }, { last_affected: '1.0.0' }) }]);
  expect(index.match('pkg', '1.0.0')).toMatchObject([{ fixedVersion: '' }]);
});

it("ends an open range at the last affected version that GitHub's record knows", () => {
  const [entry] = withEvents({ introduced: '0' }).affected;
  const affected = [{ ...entry, database_specific: { last_known_affected_version_range: '< 0.20.2' } }];
  const index = indexOf([{ id: 'A', affected }]);
  expect(['0.20.1', '0.20.2'].map((version) => ids(index.match('pkg', version)))).toEqual([['A'], []]);
});

it('matches the whole name, and no name that only resembles it', () => {
  const index = indexOf([{ id: 'A' }]);
  const names = ['pkg', '@types/pkg', 'pkg-js', 'node-pkg', 'pk'];
  expect(names.filter((name) => index.match(name, '1.0.0').length > 0)).toEqual(['pkg']);
});

it('tells NuGet versions apart by their fourth part', () => {
  const index = indexOf([{ id: 'A', fixed: '1.0.0.10' }], 'nuget');
  expect(['1.0.0.9', '1.0.0.10'].map((version) => ids(index.match('pkg', version)))).toEqual([['A'], []]);
});

it('merges a chain of aliases from several databases under the oldest id, with the worst severity and a fix for all', () => {
  const records = [
    { id: 'C', aliases: ['CVE-1'], label: 'LOW', fixed: '1.1.0', published: '2020-01-01T00:00:00Z' },
    { id: 'B', aliases: ['CVE-2'], label: 'CRITICAL', fixed: '1.3.0', published: '2021-01-01T00:00:00Z' },
    { id: 'A', aliases: ['CVE-1', 'CVE-2'], label: null, fixed: '1.2.0', published: '2022-01-01T00:00:00Z' },
  ];
  const found = indexOf(records).match('pkg', '1.0.0');
  expect(found).toMatchObject([
    { id: 'C', severity: 'Critical', fixedVersion: '1.3.0', aliases: ['A', 'B', 'CVE-1', 'CVE-2'] },
  ]);
  expect(indexOf(records.toReversed()).match('pkg', '1.0.0')).toEqual(found);
});

it('names no fix that an aliased record still calls affected', () => {
  const index = indexOf([
    { id: 'A', fixed: '2.0.0' },
    { id: 'B', aliases: ['A'] },
  ]);
  expect(index.match('pkg', '1.0.0')).toMatchObject([{ fixedVersion: '' }]);
});

it('lists the worst first, and marks an assumed severity', () => {
  const found = indexOf([
    { id: 'A', label: 'LOW' },
    { id: 'B', label: null },
    { id: 'C', related: ['A'] },
  ]).match('pkg', '1.0.0');
  expect(found.map(({ id, severity, severityAssumed }) => [id, severity, severityAssumed])).toEqual([
    ['C', 'High', undefined],
    ['B', 'Moderate', true],
    ['A', 'Low', undefined],
  ]);
});

it('matches malware by version, and npm names by letter case', () => {
  const index = indexOf([{ id: 'MAL-1', versions: ['6.2.1'] }]);
  expect([index.match('pkg', '6.2.1'), index.match('pkg', '3.0.1'), index.match('PKG', '6.2.1')].map(ids)).toEqual([
    ['MAL-1'],
    [],
    [],
  ]);
});

it('matches NuGet ids and listed versions in any spelling', () => {
  expect(
    ids(indexOf([{ id: 'A', name: 'Some.Lib', versions: ['1.0.0-RC'] }], 'nuget').match('SOME.lib', '1.0-rc')),
  ).toEqual(['A']);
});

it('refuses to call an invalid version clean', () => {
  expect(() => indexOf([{ id: 'A' }]).match('pkg', 'latest')).toThrow('not a valid npm version');
});

it('reads a package once while it is in use, and does not keep every package that was ever asked for', () => {
  const { advisory } = readOsvRecord(osvRecord({ id: 'A', name: 'pkg' }), DEFINITIONS.npm);
  const reads = [];
  const index = new AdvisoryIndex(DEFINITIONS.npm, (name) => (reads.push(name), [advisory]));
  const names = ['pkg', 'pkg', ...Array.from({ length: 6000 }, (_, each) => `other-${each}`), 'pkg'];
  expect(names.flatMap((name) => ids(index.match(name, '1.0.0')))).toEqual(['A', 'A', 'A']);
  expect(reads.filter((name) => name === 'pkg')).toHaveLength(2);
});

describe('the recommended version', () => {
  const range = (id, introduced, fixed?) => ({ id, ...withEvents({ introduced }, ...(fixed ? [{ fixed }] : [])) });

  it.each([
    ['is the highest of the fixes needed', [range('A', '0', '1.2.0'), range('B', '0', '1.10.0')], '1.10.0'],
    ['passes a fix that has a flaw of its own', [range('A', '0', '1.2.0'), range('B', '1.2.0', '1.3.0')], '1.3.0'],
    ['is never a downgrade', [range('A', '0', '0.5.0'), range('B', '1.0.0', '2.0.0')], '2.0.0'],
    ['ignores later flaws that it is clear of', [range('A', '0', '1.2.0'), range('B', '2.0.0', '2.1.0')], '1.2.0'],
    ['is not held back by a flaw without a fix', [range('A', '0'), range('B', '0', '1.2.0')], '1.2.0'],
    ['is null when no upgrade fixes anything', [range('A', '0'), range('B', '2.0.0', '2.1.0')], null],
    ['is never malware', [range('A', '0', '1.2.0'), { id: 'MAL-1', versions: ['1.2.0'] }], null],
  ])('%s', (_behaviour, records, expected) => {
    expect(indexOf(records).recommend('pkg', '1.0.0')).toBe(expected);
  });
});
