import type { AdvisorySnapshot, Vulnerability } from '../model/vulnerability.js';
import type { Finding } from './finding.js';
import type { Matcher } from './reconcile-findings.js';
import { versionKey, type WatchedPackage } from './watched-packages.js';

export function matchWatched(snapshot: AdvisorySnapshot, pkg: WatchedPackage): readonly Vulnerability[] {
  const found = snapshot.match(pkg);
  // A malware record describes what was published under a name, not a tarball that shares it.
  return pkg.tarball ? found.filter(({ malicious }) => !malicious) : found;
}

/** Wraps a matcher whose advisories are older than the stored findings, so that versions which stay keep their findings. */
export function deferringTo(
  findings: readonly Finding[],
  packages: readonly WatchedPackage[],
  matcher: Matcher,
): Matcher {
  const known = new Map(packages.map((pkg): [string, Vulnerability[]] => [versionKey(pkg), []]));
  for (const finding of findings) {
    if (finding.status === 'open') known.get(versionKey(finding))?.push(finding.vulnerability);
  }
  return {
    ...matcher,
    match: (pkg) => known.get(versionKey(pkg)) ?? matcher.match(pkg),
    rulesOut: (pkg) => known.has(versionKey(pkg)),
  };
}
