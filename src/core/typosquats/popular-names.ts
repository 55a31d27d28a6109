import { lettersOf, shapeOf, soundOf, wordsOf } from './name-forms.js';
import { NearNames } from './near-names.js';

/** The better known a package is, the likelier it is imitated, and the looser the likeness that counts. */
export type Popularity = 'top' | 'famous' | 'known';

/** A package worth imitating. */
export interface Target {
  readonly name: string;
  readonly letters: string;
  readonly popularity: Popularity;
}

/** Popular names, indexed by each form in which an imitation may equal one. The earlier name wins a tie. */
export class PopularNames {
  readonly byLetters: ReadonlyMap<string, Target>;
  readonly byShape: ReadonlyMap<string, Target>;
  readonly bySound: ReadonlyMap<string, Target>;
  readonly longestName: number;
  private readonly targets: readonly Target[];
  private readonly wellKnown: readonly Target[];
  private readonly wordSetsByLength: Map<string, Target>[] = [];
  private readonly near: NearNames;

  constructor(names: Partial<Record<Popularity, readonly string[]>>) {
    const { top = [], famous = [], known = [] } = names;
    const distinct = [...new Set(top.concat(famous, known))];
    const [topCount, wellKnown] = [new Set(top).size, new Set(top.concat(famous)).size];
    const letters = formsOf(distinct, lettersOf);
    this.targets = distinct.map((name, at) => ({
      name,
      letters: letters[at]!,
      popularity: at < topCount ? 'top' : at < wellKnown ? 'famous' : 'known',
    }));
    this.wellKnown = this.targets.slice(0, wellKnown);
    this.longestName = distinct.reduce((most, name) => Math.max(most, name.length), 0);
    this.near = new NearNames(letters);
    this.byLetters = indexBy(letters, this.targets);
    this.byShape = indexBy(formsOf(letters, shapeOf), this.targets);
    this.bySound = indexBy(formsOf(letters.slice(0, wellKnown), soundOf), this.targets);
  }

  /** The well-known name that has these words, in any order. */
  withWords(words: readonly string[]): Target | undefined {
    const { length } = words.join('');
    if (!this.wordSetsByLength[length]) {
      const targets = this.wellKnown.filter(({ letters }) => letters.length === length);
      this.wordSetsByLength[length] = indexBy(
        targets.map(({ name }) => wordSetOf(wordsOf(name))),
        targets,
      );
    }
    return this.wordSetsByLength[length].get(wordSetOf(words));
  }

  oneEditFrom(letters: string): Target[] {
    return this.near.find(letters).map((position) => this.targets[position]!);
  }
}

/** One pass over all is much quicker than one over each. No name is empty, or holds a line break. */
function formsOf(texts: readonly string[], formOf: (text: string) => string): string[] {
  return texts.length === 0 ? [] : formOf(texts.join('\n')).split('\n');
}

function indexBy(keys: readonly string[], targets: readonly Target[]): Map<string, Target> {
  const index = new Map<string, Target>();
  for (let at = keys.length - 1; at >= 0; at--) index.set(keys[at]!, targets[at]!);
  return index;
}

function wordSetOf(words: readonly string[]): string {
  return words.toSorted().join('-');
}

/** Makes a test for the words that the names are made of. Few look-ups need it, so it is indexed on first use. */
export function vocabularyOf(names: readonly string[]): (word: string) => boolean {
  let words: Set<string> | undefined;
  return (word) => (words ??= new Set(wordsOf(names.join('/')))).has(word);
}
