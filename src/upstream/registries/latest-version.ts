import type { VersionScheme } from '../../core/model/ecosystem.js';
import type { Prerelease } from '../../core/model/prerelease.js';

/** The highest stable version; a prerelease only when there is no stable one. */
export function latestOf<Version extends { readonly prerelease: Prerelease }>(
  scheme: VersionScheme<Version>,
  versions: Iterable<string>,
): string | null {
  const stability = (version: Version): number => (version.prerelease.length === 0 ? 1 : 0);
  let best: { text: string; version: Version } | undefined;
  for (const text of versions) {
    const version = scheme.parse(text);
    if (!version) continue;
    if (!best || (stability(version) - stability(best.version) || scheme.compare(version, best.version)) > 0) {
      best = { text, version };
    }
  }
  return best?.text ?? null;
}
