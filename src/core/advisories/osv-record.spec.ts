import fc from 'fast-check';
import { DEFINITIONS } from '../ecosystems/index.js';
import { osvRecord } from '../../../test/support/osv-export.js';
import { Failure } from '../model/errors.js';
import { readOsvRecord } from './osv-record.js';

const read = (fields, ecosystem = 'npm') =>
  readOsvRecord(osvRecord({ id: 'GHSA-1', ...fields }), DEFINITIONS[ecosystem]);
const rated = (...vectors) => ({ label: null, severity: vectors.map((score) => ({ type: 'CVSS_V3', score })) });

const V2 = 'AV:N/AC:L/Au:N/C:C/I:C/A:C';
const V3 = 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H';
const V4 = 'CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:L/VI:N/VA:N/SC:N/SI:N/SA:N';

it.each([
  ['the label before the vector', { ...rated(V3), label: 'LOW' }, 'Low', 9.8],
  ['"medium" as Moderate', { label: 'medium' }, 'Moderate', undefined],
  ['CVSS 2, which stops at High', rated(V2), 'High', 10],
  ['CVSS 3', rated(V3), 'Critical', 9.8],
  ['the newest CVSS version', rated(V3, V4), 'Moderate', 6.9],
  ['nothing from a broken vector', rated('CVSS:3.1/AV:N', 'CVSS:4.0/AV:N', '9.8', ''), null, undefined],
])('rates by %s', (_, fields, severity, score) => {
  const { advisory } = read(fields);
  expect([advisory.severity, advisory.cvss?.score]).toEqual([severity, score]);
});

it.each([
  [{ id: 'MAL-2024-1' }, true],
  [{ database_specific: { severity: 'HIGH', cwe_ids: ['CWE-506'] } }, true],
  [{ summary: 'Malicious Package in left-pad' }, true],
  [{ summary: 'Malicious code in a PDF can run in the viewer' }, false],
])('takes %j for malware: %s', (fields, malicious) => {
  expect(read(fields).advisory).toMatchObject({ malicious, severity: malicious ? 'Critical' : 'High' });
});

it('honours a withdrawal even when the record names no package', () => {
  expect(read({ withdrawn: '2024-01-01T00:00:00Z', affected: undefined }).status).toBe('withdrawn');
  expect(read({ withdrawn: '0001-01-01T00:00:00Z' }).status).toBe('live');
});

it('keeps only the packages of the ecosystem asked for', () => {
  const fields = { ecosystem: 'NuGet', name: 'Some.Lib', fixed: '2.0' };
  expect(read(fields).status).toBe('unrelated');
  expect(read(fields, 'nuget').advisory.affected).toEqual([['some.lib', [['', '2.0', 'fixed']]]]);
});

it('takes a missing summary from the details, as one clean line', () => {
  expect(read({ summary: undefined, details: '## Impact\n\nIt\0 breaks.\nMore.' }).advisory.summary).toBe('It breaks.');
});

it.each([{ id: '../x' }, { affected: 'all' }, { name: '' }, { versions: '1.0.0' }])('refuses %j', (fields) => {
  expect(() => read(fields)).toThrow(Failure);
});

it('keeps an advisory whose optional fields hold anything at all', () => {
  const field = fc.constantFrom(
    'modified',
    'published',
    'summary',
    'details',
    'aliases',
    'severity',
    'references',
    'database_specific',
  );
  fc.assert(
    fc.property(fc.dictionary(field, fc.jsonValue()), (fields) => read(fields).advisory.affected.length === 1),
    { seed: 3, numRuns: 300 },
  );
});
