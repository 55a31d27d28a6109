import semver from 'semver';
import type { RangeInterval, VersionScheme } from '../../model/ecosystem.js';
import { comparePrereleases, type Prerelease, STABLE } from '../../model/prerelease.js';

export interface NpmVersion {
  readonly major: number;
  readonly minor: number;
  readonly patch: number;
  readonly prerelease: Prerelease;
}

/** npm's own limit. */
const MAX_LENGTH = 256;

// Wider than SemVer, as the registry once was: `v1.2.3`, `=1.2.3`, `1.02.3` and `1.2.3beta` were all published.
const VERSION = /^[v=\s]*(\d+)\.(\d+)\.(\d+)(?:(?:-|(?=[a-z]))([\da-z-]+(?:\.[\da-z-]+)*))?(?:\+[\da-z.-]+)?\s*$/i;

/** SemVer precedence. `1.2` is not a version: to npm it is a range. */
export const npmVersions: VersionScheme<NpmVersion> = {
  parse(text) {
    const match = text.length > MAX_LENGTH ? null : VERSION.exec(text);
    if (!match) return undefined;
    const major = Number(match[1]);
    const minor = Number(match[2]);
    const patch = Number(match[3]);
    if (Math.max(major, minor, patch) > Number.MAX_SAFE_INTEGER) return undefined;
    const prerelease = match[4]?.split('.').map((part) => part.replace(/^0+(?=\d+$)/, '')) ?? STABLE;
    return { major, minor, patch, prerelease };
  },

  compare: (a, b) =>
    a.major - b.major || a.minor - b.minor || a.patch - b.patch || comparePrereleases(a.prerelease, b.prerelease),

  intervalsOf(range) {
    if (semver.validRange(range, { loose: true }) === null) return [['', '', 'below']];
    return new semver.Range(range, { loose: true }).set.map((comparators): RangeInterval => {
      // Each further comparator only narrows the interval, so leaving it out is safe.
      const bounds = comparators.filter(({ value }) => value !== '');
      const lower = bounds.find(({ operator }) => !operator.startsWith('<'));
      const upper = bounds.find(({ operator }) => !operator.startsWith('>'));
      return [lower?.semver.version ?? '', upper?.semver.version ?? '', upper?.operator === '<' ? 'below' : 'through'];
    });
  },
};
