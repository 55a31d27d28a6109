// https://learn.microsoft.com/nuget/concepts/dependency-resolution
import { STABLE } from '../../model/prerelease.js';
import { formatNugetVersion, isPrerelease, type NugetVersion, nugetVersions } from './version.js';

export interface NugetBound {
  readonly version: NugetVersion;
  readonly inclusive: boolean;
}

interface Float {
  /** The leading numbers that a match must have. */
  readonly numbers: readonly number[];
  /** What a matching prerelease label starts with; undefined when only stable versions match. */
  readonly labelPrefix: string | undefined;
}

interface LowerEnd {
  readonly version: NugetVersion;
  readonly float?: Float;
}

const MAX_LENGTH = 600;
/** Above any part of a real version. */
const TOP = 2 ** 31;
const INTERVAL = /^([[(])([^,]*)(?:,([^,]*))?([\])])$/;
const FLOATING_NUMBERS = /^((?:\d+\.){0,3})(\d*)\*$/;

export class NugetRange {
  constructor(
    /** For a float, the lowest version that it could match. */
    readonly min: NugetBound | undefined,
    readonly max: NugetBound | undefined,
    private readonly float?: Float,
  ) {}

  get isFloating(): boolean {
    return this.float !== undefined;
  }

  /** True for `[1.0]`. A bare `1.0` means "at least 1.0". */
  get isExact(): boolean {
    const { min, max } = this;
    return !this.float && !!min && !!max && nugetVersions.compare(min.version, max.version) === 0;
  }

  /** Whether the range names a prerelease, which makes prereleases candidates. */
  get allowsPrerelease(): boolean {
    return [this.min, this.max].some((bound) => bound !== undefined && isPrerelease(bound.version));
  }

  /** What restore picks if that version exists, normalised; undefined when only a version list can tell. */
  get preferredVersion(): string | undefined {
    return !this.float && this.min?.inclusive ? formatNugetVersion(this.min.version) : undefined;
  }

  /** Competing ranges are ranked by their lower bound, and a float by the highest version that it could match. */
  get rank(): NugetVersion | undefined {
    if (!this.float || !this.min) return this.min?.version;
    const [major = TOP, minor = TOP, patch = TOP, revision = TOP] = this.float.numbers;
    return this.float.numbers.length === 4
      ? this.min.version
      : { major, minor, patch, revision, prerelease: STABLE, label: '' };
  }

  /** By the bounds alone: `[1.0,2.0)` contains `2.0.0-beta`, and `1.*` contains `2.0.0`. */
  contains(candidate: NugetVersion | string): boolean {
    const version = typeof candidate === 'string' ? nugetVersions.parse(candidate) : candidate;
    if (!version) return false;
    const { min, max } = this;
    if (min && nugetVersions.compare(version, min.version) < (min.inclusive ? 0 : 1)) return false;
    return !max || nugetVersions.compare(max.version, version) >= (max.inclusive ? 0 : 1);
  }

  /** The highest version that matches the float, else the lowest in range; spelled as in `available`. */
  bestMatch(available: Iterable<string>): string | undefined {
    const prereleases = this.allowsPrerelease;
    const candidates = [...available]
      .flatMap((text) => {
        const version = nugetVersions.parse(text);
        return version && this.contains(version) && (prereleases || !isPrerelease(version)) ? [{ text, version }] : [];
      })
      .sort((a, b) => nugetVersions.compare(a.version, b.version));
    return (candidates.findLast(({ version }) => this.matchesFloat(version)) ?? candidates[0])?.text;
  }

  private matchesFloat({ major, minor, patch, revision, label }: NugetVersion): boolean {
    if (!this.float) return false;
    const { numbers, labelPrefix } = this.float;
    const parts = [major, minor, patch, revision];
    if (numbers.some((number, i) => number !== parts[i])) return false;
    return !label || (labelPrefix !== undefined && label.toLowerCase().startsWith(labelPrefix));
  }
}

/** Reads `1.0`, `[1.0]`, `[1.0,2.0)`, `1.*`, `1.2.0-rc.*` or `[1.*,3.0)`. Undefined when NuGet would refuse the text. */
export function parseNugetRange(text: string): NugetRange | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  const interval = INTERVAL.exec(text.trim());
  if (!interval) {
    const lower = parseLowerEnd(text.trim());
    return lower && new NugetRange({ version: lower.version, inclusive: true }, undefined, lower.float);
  }
  const [, open, from = '', to, close] = interval;
  if (to !== undefined) return parseInterval(from.trim(), open === '[', to.trim(), close === ']');
  const version = open === '[' && close === ']' ? nugetVersions.parse(from) : undefined;
  return version && new NugetRange({ version, inclusive: true }, { version, inclusive: true });
}

function parseInterval(from: string, fromInclusive: boolean, to: string, toInclusive: boolean): NugetRange | undefined {
  const lower = parseLowerEnd(from);
  const upper = nugetVersions.parse(to);
  if ((from && !lower) || (to && !upper)) return undefined;
  if (lower && upper) {
    const order = nugetVersions.compare(lower.version, upper);
    if (order > 0 || (order === 0 && !(fromInclusive && toInclusive))) return undefined;
  }
  // Registries write "any version" as `(, )`.
  return new NugetRange(
    lower && { version: lower.version, inclusive: fromInclusive },
    upper && { version: upper, inclusive: toInclusive },
    lower?.float,
  );
}

function parseLowerEnd(text: string): LowerEnd | undefined {
  if (!text.includes('*')) {
    const version = nugetVersions.parse(text);
    return version && { version };
  }
  if (!text.endsWith('*') || text.includes('+')) return undefined;
  const dash = text.indexOf('-');
  const numbers = dash < 0 ? text : text.slice(0, dash);
  const labelPrefix = dash < 0 ? undefined : text.slice(dash + 1, -1).toLowerCase();
  const lowestLabel = labelPrefix === undefined ? '' : `-${labelPrefix}${/(^|\.)$/.test(labelPrefix) ? '0' : ''}`;
  const floating = FLOATING_NUMBERS.exec(numbers);
  const version = nugetVersions.parse((floating ? numbers.replace('*', '0') : numbers) + lowestLabel);
  if (!version) return undefined;
  const fixedParts = floating ? numbers.split('.').length - 1 : 4;
  const parts = [version.major, version.minor, version.patch, version.revision];
  return { version, float: { numbers: parts.slice(0, fixedParts), labelPrefix } };
}
