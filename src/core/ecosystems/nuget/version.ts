// https://learn.microsoft.com/nuget/concepts/package-versioning
import type { VersionScheme } from '../../model/ecosystem.js';
import { comparePrereleases, type Prerelease, STABLE } from '../../model/prerelease.js';

export interface NugetVersion {
  readonly major: number;
  readonly minor: number;
  readonly patch: number;
  readonly revision: number;
  /** In lower case, for comparing. */
  readonly prerelease: Prerelease;
  /** The prerelease label as written; empty for a stable version. */
  readonly label: string;
}

const MAX_LENGTH = 256;
const MAX_PART = 2 ** 31 - 1;
const VERSION =
  /^(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:\.(\d+))?(?:-([\da-z-]+(?:\.[\da-z-]+)*))?(?:\+[\da-z-]+(?:\.[\da-z-]+)*)?$/i;
const LEADING_ZERO = /^0\d+$/;

export const nugetVersions: VersionScheme<NugetVersion> = {
  parse(text) {
    const match = text.length > MAX_LENGTH ? null : VERSION.exec(text.trim());
    if (!match) return undefined;
    const major = Number(match[1]);
    const minor = Number(match[2] ?? 0);
    const patch = Number(match[3] ?? 0);
    const revision = Number(match[4] ?? 0);
    const label = match[5] ?? '';
    const prerelease = label ? label.toLowerCase().split('.') : STABLE;
    if (Math.max(major, minor, patch, revision) > MAX_PART) return undefined;
    if (prerelease.some((part) => LEADING_ZERO.test(part))) return undefined;
    return { major, minor, patch, revision, prerelease, label };
  },

  compare: (a, b) =>
    a.major - b.major ||
    a.minor - b.minor ||
    a.patch - b.patch ||
    a.revision - b.revision ||
    comparePrereleases(a.prerelease, b.prerelease),
};

/** NuGet's normal form: three parts, a fourth unless it is zero, the label as written, and no metadata. */
export function formatNugetVersion({ major, minor, patch, revision, label }: NugetVersion): string {
  return `${major}.${minor}.${patch}${revision ? `.${revision}` : ''}${label ? `-${label}` : ''}`;
}

/** Undefined when the text is not a version. */
export function normalizeNugetVersion(text: string): string | undefined {
  const version = nugetVersions.parse(text);
  return version && formatNugetVersion(version);
}

/** False for text that is not a version. */
export function isPrerelease(version: NugetVersion | string): boolean {
  return Boolean((typeof version === 'string' ? nugetVersions.parse(version) : version)?.label);
}
