import { DEFINITIONS } from '../ecosystems/index.js';
import { ALIASED_FLAWS, FIRST_FLAW, SECOND_FLAW } from '../../../test/support/aliased-flaws.js';
import { osvRecord } from '../../../test/support/osv-export.js';
import { AdvisoryIndex } from './advisory-index.js';
import { cveKey, CveTable } from './cve-table.js';
import { withExploitation } from './exploitation.js';
import { readOsvRecord } from './osv-record.js';

const indexOf = (records) =>
  AdvisoryIndex.of(
    DEFINITIONS.npm,
    records.map((record) => readOsvRecord(record, DEFINITIONS.npm).advisory),
  );
const namesOf = (found) => found.map(({ id, aliases }) => [id, ...aliases]);
const cite = (cve) => ({ references: [{ type: 'ADVISORY', url: `https://nvd.nist.gov/vuln/detail/${cve}` }] });

/** The ids of each vulnerability, where an old record and a later one both list the CVEs. */
function matchPair(cves, old, later) {
  const first = { id: 'GHSA-a', fixed: '2.0.0', published: '2024-02-01T00:00:00Z', ...old };
  const second = { id: 'GHSA-b', fixed: '3.0.0', published: '2024-09-01T00:00:00Z', ...later };
  const records = [second, first].map((each) => osvRecord({ ...each, aliases: [first.id, second.id, ...cves] }));
  return namesOf(indexOf(records).match('left-pad', '1.0.0'));
}

it.each([
  ['lodash', '4.17.20', [FIRST_FLAW, SECOND_FLAW]],
  ['lodash', '4.17.21', [SECOND_FLAW]],
  ['lodash-amd', '4.17.20', [SECOND_FLAW]],
  ['lodash-template', '1.0.0', [FIRST_FLAW]],
])('gives each flaw of %s %s only its own ids', (name, version, expected) => {
  expect(namesOf(indexOf(ALIASED_FLAWS).match(name, version))).toEqual(expected);
  expect(namesOf(indexOf(ALIASED_FLAWS.toReversed()).match(name, version))).toEqual(expected);
});

it('gives each flaw its own fix, and recommends the version that has neither', () => {
  const index = indexOf(ALIASED_FLAWS);
  expect(index.match('lodash', '4.17.20').map(({ fixedVersion }) => fixedVersion)).toEqual(['4.17.21', '4.18.0']);
  expect(index.recommend('lodash', '4.17.20')).toBe('4.18.0');
});

it('keeps the exploitation marks of a CVE that went to the other flaw', () => {
  const table = CveTable.of(new Map([[cveKey(FIRST_FLAW[1]), 0.5]]));
  const matches = indexOf(ALIASED_FLAWS).match('lodash', '4.17.21');
  const [found] = withExploitation(matches, { tables: { kev: table, epss: table }, feeds: [] });
  expect(found).toMatchObject({ aliases: [SECOND_FLAW[1]], knownExploited: true, epss: 0.5 });
  expect(withExploitation(matches, { tables: {}, feeds: [] })[0]).not.toHaveProperty('sharedCves');
});

const [X, Y] = ['CVE-2024-1000', 'CVE-2024-2000'];

it.each([
  ['the links to NVD', [X, Y], cite(Y), cite(X), [Y], [X]],
  ['age, when the year is the same', [X, Y], {}, {}, [X, Y], []],
  ['age, when both link to it', [X], cite(X), cite(X), [X], []],
  ['the nearest year', ['CVE-2020-1000', X], { published: '2019-12-01T00:00:00Z' }, {}, ['CVE-2020-1000'], [X]],
  ['age, when the later flaw has no fix yet', [X], {}, { fixed: undefined }, [X], []],
])('shares out CVEs by %s', (_, cves, old, later, ofOld, ofLater) => {
  expect(matchPair(cves, old, later)).toEqual([
    ['GHSA-a', ...ofOld],
    ['GHSA-b', ...ofLater],
  ]);
});

it.each([
  ['the same fix', [X, Y], {}, { fixed: '2.0.0' }],
  ['listed versions inside the range', [X], {}, { versions: ['1.0.0'] }],
  ['a duplicate by its title', [X, Y], {}, { summary: 'Duplicate Advisory: A flaw' }],
  ['a duplicate that came first', [X], { summary: 'Duplicate Advisory: A flaw' }, {}],
  ['two databases and one CVE', [X], {}, { id: 'GSD-2024-1' }],
  ['a MAL record', [], { summary: 'Malware in left-pad' }, { id: 'MAL-2024-1', fixed: undefined }],
  ['two malware advisories', [], { summary: 'Malware in left-pad' }, { summary: 'Malicious Package in left-pad' }],
])('keeps one vulnerability with %s', (_, cves, old, later) => {
  expect(matchPair(cves, old, later)).toEqual([['GHSA-a', ...cves, later.id ?? 'GHSA-b']]);
});
