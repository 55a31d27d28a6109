import { type Ecosystem, nameKey } from '../model/ecosystem.js';
import { type Advisory, isPackedFormOf, packAdvisory, unpackAdvisory } from './advisory.js';
import type { Match } from './exploitation.js';
import { PackageAdvisories } from './package-advisories.js';
import { SCHEMES } from './version-intervals.js';

/** Nearly every package has one advisory, and an array for each would cost more than the name does. */
type Shelf = string | readonly string[];

/** Packed advisories that are kept elsewhere, by name key. */
export interface StoredShelves {
  get(name: string): Shelf | undefined;
}

/** Adds, replaces or removes one advisory. */
export interface IndexChange {
  readonly id: string;
  /** The packed advisory; null removes it. */
  readonly packed: string | null;
  /** Name keys of the packages that it affects now. */
  readonly packages: readonly string[];
  /** Name keys that only its earlier revisions affected. */
  readonly formerPackages: readonly string[];
}

const NONE: readonly never[] = Object.freeze([]);

/** One ecosystem's advisories by package. It never changes; a package's ranges are parsed when first asked for. */
export class AdvisoryIndex {
  private readonly parsed = new Map<string, PackageAdvisories>();

  constructor(
    readonly ecosystem: Ecosystem,
    private readonly shelves: ReadonlyMap<string, Shelf> | StoredShelves = new Map(),
  ) {}

  static of(ecosystem: Ecosystem, advisories: Iterable<Advisory>): AdvisoryIndex {
    const draft = new AdvisoryIndex(ecosystem).draft();
    for (const advisory of advisories) {
      const packages = advisory.affected.map(([name]) => name);
      draft.apply({ id: advisory.id, packed: packAdvisory(advisory), packages, formerPackages: NONE });
    }
    return draft.finish();
  }

  /** Starts the next index from this one, which goes on serving unchanged. */
  draft(): IndexDraft {
    if (!(Symbol.iterator in this.shelves)) throw new TypeError('Only an index in memory can be redrafted.');
    return new IndexDraft(this.ecosystem, new Map(this.shelves));
  }

  /** Throws when a package that has advisories comes with an invalid version: "none" would be a guess. */
  match(name: string, versionText: string): readonly Match[] {
    const advisories = this.advisoriesOf(name);
    if (!advisories) return NONE;
    const version = SCHEMES[this.ecosystem].parse(versionText);
    if (!version) throw new RangeError(`${JSON.stringify(versionText)} is not a valid ${this.ecosystem} version.`);
    return advisories.match(version);
  }

  recommend(name: string, versionText: string): string | null {
    const version = SCHEMES[this.ecosystem].parse(versionText);
    return (version && this.advisoriesOf(name)?.recommend(version)) ?? null;
  }

  /** The ids of advisories that neither match this version nor can rule it out. */
  undecided(name: string, versionText: string): readonly string[] {
    const partial = this.advisoriesOf(name)?.partialIds ?? NONE;
    if (partial.length === 0) return NONE;
    const reported = new Set(this.match(name, versionText).flatMap(({ id, aliases }) => [id, ...aliases]));
    return partial.filter((id) => !reported.has(id));
  }

  malwareNamed(name: string): readonly Match[] {
    return this.advisoriesOf(name)?.malware() ?? NONE;
  }

  private advisoriesOf(name: string): PackageAdvisories | undefined {
    const key = nameKey(this.ecosystem, name);
    let advisories = this.parsed.get(key);
    if (!advisories) {
      const shelf = this.shelves.get(key);
      if (shelf === undefined) return undefined;
      advisories = new PackageAdvisories(SCHEMES[this.ecosystem], key, contentsOf(shelf).map(unpackAdvisory));
      this.parsed.set(key, advisories);
    }
    return advisories;
  }
}

export class IndexDraft {
  constructor(
    private readonly ecosystem: Ecosystem,
    private readonly shelves: Map<string, Shelf>,
  ) {}

  apply({ id, packed, packages, formerPackages }: IndexChange): void {
    for (const name of formerPackages) this.replace(name, id, null);
    for (const name of packages) this.replace(name, id, packed);
  }

  /** The draft must not be used afterwards. */
  finish(): AdvisoryIndex {
    return new AdvisoryIndex(this.ecosystem, this.shelves);
  }

  private replace(name: string, id: string, packed: string | null): void {
    const contents = contentsOf(this.shelves.get(name) ?? NONE).filter((other) => !isPackedFormOf(id, other));
    if (packed !== null) contents.push(packed);
    const [first, second] = contents;
    if (first === undefined) this.shelves.delete(name);
    else this.shelves.set(name, second === undefined ? first : contents);
  }
}

function contentsOf(shelf: Shelf): readonly string[] {
  return typeof shelf === 'string' ? [shelf] : shelf;
}
