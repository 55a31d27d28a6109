export const ECOSYSTEMS = ['npm', 'nuget'] as const;
export type Ecosystem = (typeof ECOSYSTEMS)[number];

/** One version of one package, spelled as its manifest spells it. */
export interface PackageRef {
  readonly ecosystem: Ecosystem;
  readonly name: string;
  readonly version: string;
}

/** The form in which names are compared: NuGet ignores letter case, npm does not. */
export function nameKey(ecosystem: Ecosystem, name: string): string {
  return ecosystem === 'nuget' ? name.toLowerCase() : name;
}

/** An ecosystem's order of versions, over a parsed form so that text is read only once. */
export interface VersionScheme<Version> {
  /** Undefined when the text is not a version. */
  parse(text: string): Version | undefined;
  compare(a: Version, b: Version): number;
}
