import type { Ecosystem } from '../model/ecosystem.js';
import { nameKey } from '../ecosystems/lookup.js';
import type { Advisory, Interval } from './advisory.js';
import { AdvisoryIndex } from './advisory-index.js';
import { STARTER_SET, type StarterRow } from './starter-set.js';

export const STARTER_COUNTS: Readonly<Record<Ecosystem, number>> = {
  npm: STARTER_SET.npm.length,
  nuget: STARTER_SET.nuget.length,
};

const indexes: Partial<Record<Ecosystem, AdvisoryIndex>> = {};

export function starterIndex(ecosystem: Ecosystem): AdvisoryIndex {
  return (indexes[ecosystem] ??= AdvisoryIndex.of(ecosystem, starterAdvisories(ecosystem)));
}

export function starterAdvisories(ecosystem: Ecosystem): Advisory[] {
  return STARTER_SET[ecosystem].map((row) => advisoryOf(ecosystem, row));
}

function advisoryOf(ecosystem: Ecosystem, [id, alias, rating, summary, packages]: StarterRow): Advisory {
  const malicious = rating === 'Malware';
  return {
    id,
    publishedDay: 0,
    severity: malicious ? 'Critical' : rating,
    malicious,
    summary,
    aliases: alias ? [alias] : [],
    cvss: null,
    cwes: [],
    affected: Object.entries(packages).map(([name, text]) => [
      nameKey(ecosystem, name),
      text.split(' ').map(intervalOf),
    ]),
  };
}

function intervalOf(text: string): Interval {
  const [from = '', to] = text.split(/<=?/);
  if (to === undefined) return from === '*' ? [''] : [from, from, 'through'];
  return to ? [from, to, text.includes('<=') ? 'through' : 'fixed'] : [from];
}
