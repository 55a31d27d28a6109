import { npmTopDependents, npmTopDownloads } from 'npm-high-impact';
import type { Typosquat } from '../../model/ecosystem.js';
import { findImitation, type NameCorpus } from '../../typosquats/imitation-rules.js';
import { lettersOf, shapeOf } from '../../typosquats/name-forms.js';
import { PopularNames, vocabularyOf } from '../../typosquats/popular-names.js';

const ESTABLISHED = [...npmTopDownloads, ...npmTopDependents];

/** Dependents count for more than downloads: imitators go for the names that people type. */
function rankedNames(): PopularNames {
  return new PopularNames({
    top: [...npmTopDependents.slice(0, 500), ...npmTopDownloads.slice(0, 50)],
    famous: [...npmTopDependents.slice(0, 2_500), ...npmTopDownloads.slice(0, 1_500)],
    known: [...npmTopDependents, ...npmTopDownloads.slice(0, 5_000)].filter((name) => !name.startsWith('@')),
  });
}

const AFFIXES = [
  /[-._]?js$/,
  /[-._]?(node|nodejs|npm)$/,
  /^(node|nodejs|npm|js)[-._]/,
  /[-._](v?\d+|official|latest|original|package|pkg)$/,
  /[-._]+$/,
];
const SCOPE_AFFIX = /^(official|the)|(js|npm|official|org|team|s)$/;

function scopeOf(name: string): string | undefined {
  return name.startsWith('@') ? name.slice(1, name.indexOf('/')) : undefined;
}

export class NpmTyposquats {
  private readonly established = new Set(ESTABLISHED);
  private scopes?: Set<string | undefined>;
  private scopeIndex?: PopularNames;
  private corpus?: NameCorpus;

  find(name: string): Typosquat | undefined {
    if (this.established.has(name)) return undefined;
    const scope = scopeOf(name);
    if (scope !== undefined) return this.findScoped(scope, name.slice(scope.length + 2));
    this.corpus ??= {
      popular: rankedNames(),
      isWord: vocabularyOf(ESTABLISHED),
      affixes: AFFIXES,
    };
    return findImitation(name, this.corpus);
  }

  /** Only a scope's owner can publish in it, so the scope is what an imitator has to fake. */
  private findScoped(scope: string, rest: string): Typosquat | undefined {
    this.scopes ??= new Set(ESTABLISHED.map(scopeOf));
    if (this.scopes.has(scope)) return undefined;
    const index = (this.scopeIndex ??= new PopularNames({
      known: [...this.scopes].filter((scope) => scope !== undefined),
    }));
    const letters = lettersOf(scope);
    const alike = [
      index.byLetters.get(letters),
      index.byShape.get(shapeOf(letters)),
      index.byLetters.get(letters.replace(SCOPE_AFFIX, '')),
      index.byLetters.get(`${letters}js`),
      ...index.oneEditFrom(letters).filter((target) => target.letters.length >= 4),
    ];
    const imitated = alike.find((target) => target && this.established.has(`@${target.name}/${rest}`));
    return (
      imitated && { similarTo: `@${imitated.name}/${rest}`, reason: `Its scope @${scope} resembles @${imitated.name}` }
    );
  }
}
