import { osvRecord } from './osv-export.js';

export const FIRST_FLAW = ['GHSA-35jh-r3h4-6jhm', 'CVE-2021-23337'];
export const SECOND_FLAW = ['GHSA-r5fr-rjxr-66jc', 'CVE-2026-4800'];

const recordOf = ([id], published, fixed, names) => ({
  ...osvRecord({ id, published, aliases: [...FIRST_FLAW, ...SECOND_FLAW].filter((each) => each !== id) }),
  affected: names.flatMap((name) => osvRecord({ id, name, fixed }).affected),
});

/** Two flaws of lodash as OSV lists them: each has every id of the other. */
export const ALIASED_FLAWS = [
  recordOf(FIRST_FLAW, '2021-05-06T00:00:00Z', '4.17.21', ['lodash', 'lodash-template']),
  recordOf(SECOND_FLAW, '2026-04-01T00:00:00Z', '4.18.0', ['lodash', 'lodash-amd']),
];
