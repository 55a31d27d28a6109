import type { EcosystemDefinition, StarterAdvisory } from '../model/ecosystem.js';
import type { Advisory, Interval } from './advisory.js';
import { AdvisoryIndex } from './advisory-index.js';

const indexes = new Map<EcosystemDefinition, AdvisoryIndex>();

export function starterIndex(ecosystem: EcosystemDefinition): AdvisoryIndex {
  const index = indexes.get(ecosystem) ?? AdvisoryIndex.of(ecosystem, starterAdvisories(ecosystem));
  indexes.set(ecosystem, index);
  return index;
}

export function starterAdvisories(ecosystem: EcosystemDefinition): Advisory[] {
  return ecosystem.starterAdvisories.map((row) => advisoryOf(ecosystem, row));
}

function advisoryOf(ecosystem: EcosystemDefinition, [id, alias, rating, summary, packages]: StarterAdvisory): Advisory {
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
      ecosystem.nameKey(name),
      text.split(' ').map(intervalOf),
    ]),
  };
}

function intervalOf(text: string): Interval {
  const [from = '', to] = text.split(/<=?/);
  if (to === undefined) return from === '*' ? [''] : [from, from, 'through'];
  return to ? [from, to, text.includes('<=') ? 'through' : 'fixed'] : [from];
}
