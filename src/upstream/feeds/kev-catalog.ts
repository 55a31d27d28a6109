// https://www.cisa.gov/known-exploited-vulnerabilities-catalog
import { cveKey, CveTable } from '../../core/advisories/cve-table.js';
import { Failure } from '../../core/model/errors.js';

/** Refuses the whole catalog for one bad entry: leaving it out would report an exploited flaw as not exploited. */
export function readKevCatalog(text: string): CveTable {
  const { vulnerabilities, count } = parse(text) ?? {};
  if (!Array.isArray(vulnerabilities)) throw refusal('has no "vulnerabilities" list');
  if (Number(count) > vulnerabilities.length) {
    throw refusal(`is incomplete: it lists ${vulnerabilities.length} of its ${Number(count)} entries`);
  }
  const listed = new Map<number, number>();
  for (const [index, entry] of (vulnerabilities as ({ cveID?: unknown } | null)[]).entries()) {
    const key = typeof entry?.cveID === 'string' ? cveKey(entry.cveID.trim()) : undefined;
    if (key === undefined) throw refusal(`has no valid "cveID" in entry ${index + 1}`);
    listed.set(key, 1);
  }
  return CveTable.of(listed);
}

function parse(text: string): { vulnerabilities?: unknown; count?: unknown } | null {
  try {
    return JSON.parse(text) as object | null;
  } catch {
    throw refusal("is incomplete or is not JSON; KEV_URL takes the catalog's JSON form");
  }
}

function refusal(fault: string): Failure {
  return new Failure('bad-upstream', `The KEV file ${fault}.`);
}
