import type { Typosquat } from '../../model/ecosystem.js';
import { findImitation, type NameCorpus } from '../../typosquats/imitation-rules.js';
import { lettersOf, shapeOf } from '../../typosquats/name-forms.js';
import { PopularNames, vocabularyOf } from '../../typosquats/popular-names.js';
import { TOP_NUGET_IDS, popularNugetIds, RESERVED_NUGET_PREFIXES } from './popular-packages.js';

const AFFIXES = [
  /[-._]?(net|dotnet)$/,
  /[-._](v?\d+|official|latest|original|package|nuget)$/,
  /^official[-._]/,
  /[-._]+$/,
];
const MIN_PREFIX_LETTERS = 6;

export class NugetTyposquats {
  private readonly ids = popularNugetIds();
  private readonly established = new Set(this.ids.map((id) => id.toLowerCase()));
  private readonly reserved = new Set(RESERVED_NUGET_PREFIXES.map((prefix) => prefix.toLowerCase()));
  private readonly prefixes = new PopularNames({ known: RESERVED_NUGET_PREFIXES });
  private readonly corpus: NameCorpus = {
    popular: new PopularNames({ top: TOP_NUGET_IDS, famous: this.ids }),
    isWord: vocabularyOf(this.ids),
    affixes: AFFIXES,
  };

  find(id: string): Typosquat | undefined {
    const [prefix = ''] = id.split('.', 1);
    if (this.established.has(id.toLowerCase()) || this.reserved.has(prefix.toLowerCase())) return undefined;
    return findImitation(id, this.corpus) ?? this.findFakedPrefix(prefix, id.slice(prefix.length));
  }

  /** A reserved prefix vouches for whatever follows it, so faking one needs no popular id behind it. */
  private findFakedPrefix(prefix: string, rest: string): Typosquat | undefined {
    const letters = lettersOf(prefix);
    const target =
      this.prefixes.byShape.get(shapeOf(letters)) ??
      this.prefixes.oneEditFrom(letters).find((near) => near.letters.length >= MIN_PREFIX_LETTERS);
    if (!target || rest === '') return undefined;
    return {
      similarTo: target.name + rest,
      reason: `Its prefix ${prefix} resembles the reserved prefix ${target.name}`,
    };
  }
}
