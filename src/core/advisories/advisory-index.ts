import type { EcosystemDefinition } from '../model/ecosystem.js';
import type { Advisory } from './advisory.js';
import type { Match } from './exploitation.js';
import { PackageAdvisories } from './package-advisories.js';

const NONE: readonly never[] = Object.freeze([]);
/** Several times what the packages in common use have between them. */
const MAX_PARSED_ADVISORIES = 5000;

/** One ecosystem's advisories by package. A package's advisories are read and parsed when they are first asked for. */
export class AdvisoryIndex {
  private readonly parsed = new Map<string, PackageAdvisories>();
  private parsedCount = 0;

  constructor(
    readonly ecosystem: EcosystemDefinition,
    private readonly read: (nameKey: string) => readonly Advisory[] = () => NONE,
  ) {}

  static of(ecosystem: EcosystemDefinition, advisories: readonly Advisory[]): AdvisoryIndex {
    const byName = new Map<string, Advisory[]>();
    for (const advisory of advisories) {
      for (const [name] of advisory.affected) byName.set(name, [...(byName.get(name) ?? NONE), advisory]);
    }
    return new AdvisoryIndex(ecosystem, (name) => byName.get(name) ?? NONE);
  }

  /** Throws when a package that has advisories comes with an invalid version: "none" would be a guess. */
  match(name: string, versionText: string): readonly Match[] {
    const advisories = this.advisoriesOf(name);
    if (!advisories) return NONE;
    const version = this.ecosystem.versions.parse(versionText);
    if (!version) throw new RangeError(`${JSON.stringify(versionText)} is not a valid ${this.ecosystem.name} version.`);
    return advisories.match(version);
  }

  recommend(name: string, versionText: string): string | null {
    const version = this.ecosystem.versions.parse(versionText);
    return (version && this.advisoriesOf(name)?.recommend(version)) ?? null;
  }

  /** The ids of advisories that neither match this version nor can rule it out. */
  undecided(name: string, versionText: string): readonly string[] {
    const partial = this.advisoriesOf(name)?.partialIds ?? NONE;
    if (partial.length === 0) return NONE;
    const reported = new Set(this.match(name, versionText).flatMap(({ id, aliases }) => [id, ...aliases]));
    return partial.filter((id) => !reported.has(id));
  }

  within(name: string, range: string): readonly Match[] {
    return this.advisoriesOf(name)?.within(range) ?? NONE;
  }

  malwareNamed(name: string): readonly Match[] {
    return this.advisoriesOf(name)?.malware() ?? NONE;
  }

  private advisoriesOf(name: string): PackageAdvisories | undefined {
    const key = this.ecosystem.nameKey(name);
    let advisories = this.parsed.get(key);
    if (!advisories) {
      const records = this.read(key);
      if (records.length === 0) return undefined;
      if ((this.parsedCount += records.length) > MAX_PARSED_ADVISORIES) {
        this.parsed.clear();
        this.parsedCount = records.length;
      }
      advisories = new PackageAdvisories(this.ecosystem.versions, key, records);
      this.parsed.set(key, advisories);
    }
    return advisories;
  }
}
