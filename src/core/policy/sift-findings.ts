import type { Vulnerability } from '../model/vulnerability.js';
import type { PackageSource, Warning } from '../model/audit-result.js';
import { nameKey } from '../ecosystems/lookup.js';
import type { Ecosystem, PackageRef } from '../model/ecosystem.js';
import { listSome } from '../model/excerpt.js';
import { isWithin } from '../model/paths.js';
import { suppresses, type TriageLookup } from '../triage/triage.js';
import { hasExpired } from './expiry.js';
import type { IgnoredVulnerability, PolicyResult } from './policy-result.js';
import type { Ignore, Policy } from './read-policy.js';

/** What the rules need to know of one vulnerability in one version of a package. */
export interface JudgedFinding extends PackageRef {
  readonly dev: boolean | null;
  readonly sources: readonly PackageSource[];
  readonly vulnerability: Pick<
    Vulnerability,
    'id' | 'aliases' | 'severity' | 'malicious' | 'fixedVersion' | 'knownExploited'
  >;
}

export interface Sifted {
  readonly counted: readonly JudgedFinding[];
  readonly ignored: readonly IgnoredVulnerability[];
  readonly warnings: readonly Warning[];
}

/** What a stored verdict's policy file still sets aside. Triage may have changed since, and is read anew. */
export function stillIgnored(verdict: PolicyResult | undefined, now: number): IgnoredVulnerability[] {
  return verdict?.ignored.filter(({ by, expires }) => by !== 'triage' && !hasExpired(expires, now)) ?? [];
}

type Excuse = Pick<IgnoredVulnerability, 'by' | 'reason' | 'expires'>;

/** Parts the vulnerabilities that the rules count from those that an ignore, triage or `ignoreDev` excuses. */
export function siftFindings(
  findings: readonly JudgedFinding[],
  policy: Policy,
  now: number,
  triage: TriageLookup | undefined,
): Sifted {
  const ignores = policy.ignore ?? [];
  const expired = ignores
    .filter(({ expires }) => hasExpired(expires, now))
    .map(({ id, expires }) => `${id} (${expires})`);
  const findIgnore = ignoreFinder(ignores.filter(({ expires }) => !hasExpired(expires, now)));

  const excuseFor = ({ name, ecosystem, dev, sources, vulnerability }: JudgedFinding): Excuse | undefined => {
    const isCovered =
      policy.confinedTo === undefined || sources.every(({ path }) => isWithin(policy.confinedTo ?? '', path));
    const ids = [vulnerability.id, ...vulnerability.aliases];
    const ignore = ids.map((id) => findIgnore(id, ecosystem, name)).find((each) => each !== undefined);
    if (ignore && isCovered)
      return { by: 'ignore', reason: ignore.reason, ...(ignore.expires && { expires: ignore.expires }) };
    const decision = triage?.(vulnerability, { ecosystem, name });
    if (decision && suppresses(decision)) {
      return { by: 'triage', reason: decision.reason, ...(decision.expiresAt && { expires: decision.expiresAt }) };
    }
    // Malware runs when it is installed, whether or not it ships.
    const isDevOnly = policy.ignoreDev && isCovered && dev === true && !vulnerability.malicious;
    return isDevOnly ? { by: 'ignoreDev', reason: 'A development dependency.' } : undefined;
  };

  const counted: JudgedFinding[] = [];
  const ignored: IgnoredVulnerability[] = [];
  for (const finding of findings) {
    const excuse = excuseFor(finding);
    if (!excuse) counted.push(finding);
    else ignored.push({ id: finding.vulnerability.id, package: finding.name, version: finding.version, ...excuse });
  }
  const message = `These ignores have expired and no longer apply: ${listSome(expired)}. Renew or remove them.`;
  return { counted, ignored, warnings: expired.length > 0 ? [{ code: 'expired-ignores', message }] : [] };
}

/** Makes the function that finds the first ignore of an id that names a package, or that names no package at all. */
function ignoreFinder(
  ignores: readonly Ignore[],
): (id: string, ecosystem: Ecosystem, name: string) => Ignore | undefined {
  const keyOf = (id: string, ecosystem: Ecosystem, name?: string): string =>
    JSON.stringify([id.toLowerCase(), name && nameKey(ecosystem, name)]);
  // Each ecosystem has an index of its own, because each has its own rule for the letter case of names.
  const indexes = new Map<Ecosystem, Map<string, Ignore>>();
  const indexFor = (ecosystem: Ecosystem): Map<string, Ignore> => {
    const index = new Map<string, Ignore>();
    for (const ignore of ignores) {
      const key = keyOf(ignore.id, ecosystem, ignore.package);
      if (!index.has(key) && !index.has(keyOf(ignore.id, ecosystem))) index.set(key, ignore);
    }
    indexes.set(ecosystem, index);
    return index;
  };
  return (id, ecosystem, name) => {
    if (ignores.length === 0) return undefined;
    const index = indexes.get(ecosystem) ?? indexFor(ecosystem);
    return index.get(keyOf(id, ecosystem, name)) ?? index.get(keyOf(id, ecosystem));
  };
}
