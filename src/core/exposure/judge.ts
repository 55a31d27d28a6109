import type { AdvisorySnapshot, Vulnerability } from '../model/vulnerability.js';
import type { Finding } from './finding.js';
import type { Judge } from './reconcile-findings.js';
import { versionKey, type WatchedPackage } from './watched-packages.js';

export function matchWatched(snapshot: AdvisorySnapshot, pkg: WatchedPackage): readonly Vulnerability[] {
  const found = snapshot.match(pkg);
  // A malware record describes what was published under a name, not a tarball that shares it.
  return pkg.tarball ? found.filter(({ malicious }) => !malicious) : found;
}

/** For a judge with older advisories than the findings were made with: on versions that stay, the findings stand. */
export function deferringTo(findings: readonly Finding[], packages: readonly WatchedPackage[], judge: Judge): Judge {
  const known = new Map(packages.map((pkg): [string, Vulnerability[]] => [versionKey(pkg), []]));
  for (const finding of findings) {
    if (finding.status === 'open') known.get(versionKey(finding))?.push(finding.vulnerability);
  }
  return {
    ...judge,
    match: (pkg) => known.get(versionKey(pkg)) ?? judge.match(pkg),
    rulesOut: (pkg) => known.has(versionKey(pkg)),
  };
}
