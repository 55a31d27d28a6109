// What the service and its audit helper say to each other. Long lists travel as flat JSON, which is quicker than cloning.
import type { AdvisoryGap, AuditAdvisories, Vulnerability } from '../../../core/model/vulnerability.js';
import type { PackageReport } from '../../../core/model/audit-result.js';
import type { Ecosystem, PackageRef } from '../../../core/model/ecosystem.js';
import type { FailureKind } from '../../../core/model/errors.js';
import type { Lookup } from '../../../core/model/package-registry.js';

/** The first three are routes, and take a request's body. The others take a serialised `PolicyInput`. */
export type JobKind = 'audit' | 'scan' | 'sbom' | 'inventory' | 'check';

export type Question =
  | { readonly about: 'inventory'; readonly packages: string; readonly ecosystems: readonly Ecosystem[] }
  | { readonly about: 'lookUp' | 'releases'; readonly packages: string }
  | { readonly about: 'triage'; readonly reports: readonly PackageReport[] };

/** All that the advisories and the registries say of one inventory. */
export interface Advice extends Pick<AuditAdvisories, 'status' | 'exploitationLoaded'> {
  readonly gaps: readonly (readonly [Ecosystem, readonly AdvisoryGap[]])[];
  readonly vulnerable: readonly (readonly [index: number, found: readonly Vulnerability[], upgrade: string | null])[];
  /** Packed, a slice of the packages at a time. */
  readonly lookups: readonly string[];
}

/** A job comes with its input as bytes. */
export type ToHelper = { readonly job: number } & (
  | { readonly type: 'job'; readonly kind: JobKind }
  | { readonly type: 'answer'; readonly question: number; readonly answer: unknown }
  | { readonly type: 'abandon' }
);

/** `done` comes with its result, as bytes of JSON. */
export type FromHelper = { readonly job: number } & (
  | { readonly type: 'question'; readonly id: number; readonly question: Question }
  | { readonly type: 'done' }
  | { readonly type: 'refused'; readonly kind: FailureKind; readonly message: string; readonly code?: string }
  | { readonly type: 'failed'; readonly error: unknown }
);

export function packRefs(packages: readonly PackageRef[]): string {
  const flat: string[] = [];
  for (const { ecosystem, name, version } of packages) flat.push(ecosystem, name, version);
  return JSON.stringify(flat);
}

export function unpackRefs(packed: string): PackageRef[] {
  const flat = JSON.parse(packed) as string[];
  const packages: PackageRef[] = [];
  for (let at = 0; at < flat.length; at += 3) {
    packages.push({ ecosystem: flat[at] as Ecosystem, name: flat[at + 1] as string, version: flat[at + 2] as string });
  }
  return packages;
}

/** The usual answer is written as its latest version and licence; any other as null and itself. */
export function packLookups(lookups: readonly Lookup[]): string {
  const flat: unknown[] = [];
  for (const lookup of lookups) {
    const facts = lookup.status === 'found' ? lookup.facts : undefined;
    if (facts?.versionExists && facts.deprecated === null && facts.latestVersion !== null) {
      flat.push(facts.latestVersion, facts.license);
    } else flat.push(null, lookup);
  }
  return JSON.stringify(flat);
}

export function unpackLookups(packed: string): Lookup[] {
  const flat = JSON.parse(packed) as unknown[];
  const lookups: Lookup[] = [];
  for (let at = 0; at < flat.length; at += 2) {
    const latestVersion = flat[at] as string | null;
    if (latestVersion === null) lookups.push(flat[at + 1] as Lookup);
    else {
      const license = flat[at + 1] as string | null;
      lookups.push({ status: 'found', facts: { latestVersion, license, deprecated: null, versionExists: true } });
    }
  }
  return lookups;
}
