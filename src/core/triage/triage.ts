import type { AuditResult, PackageReport } from '../model/audit-result.js';
import { nameKey } from '../ecosystems/lookup.js';
import type { Ecosystem, PackageRef } from '../model/ecosystem.js';

export const TRIAGE_STATES = ['open', 'confirmed', 'false_positive', 'accepted_risk'] as const;
export type TriageState = (typeof TRIAGE_STATES)[number];

export interface Triage {
  readonly state: TriageState;
  readonly reason: string;
  readonly expiresAt: string | null;
}

export type PackageName = Pick<PackageRef, 'ecosystem' | 'name'>;

/** The unexpired decision that holds for a vulnerability in one package of one project. */
export type TriageLookup = (
  vulnerability: { id: string; aliases: readonly string[] },
  pkg: PackageName,
) => Triage | undefined;

export const packageOf = ({ ecosystem, id }: PackageReport): PackageName => ({ ecosystem, name: id });

export function suppresses(triage: Triage | undefined): boolean {
  return triage?.state === 'false_positive' || triage?.state === 'accepted_risk';
}

export interface Suppression extends Triage {
  /** The vulnerability's id in the result. */
  readonly id: string;
  /** Scans and baselines that version 0.1 stored name no package, and their suppressions hold for every package. */
  readonly ecosystem?: Ecosystem;
  readonly package?: string;
}

const keyOf = (id: string, ecosystem?: Ecosystem, name = ''): string =>
  ecosystem ? `${id} ${ecosystem} ${nameKey(ecosystem, name)}` : id;

/** One entry for each vulnerability and package that triage suppresses. */
export function suppressionsIn({ reports }: Pick<AuditResult, 'reports'>, triage: TriageLookup): Suppression[] {
  const found = new Map<string, Suppression>();
  for (const report of reports) {
    const { ecosystem, id: name } = report;
    for (const vulnerability of report.enrichedVulnerabilities) {
      const decision = triage(vulnerability, { ecosystem, name });
      if (!decision || !suppresses(decision)) continue;
      const { id } = vulnerability;
      const { state, reason, expiresAt } = decision;
      found.set(keyOf(id, ecosystem, name), { id, ecosystem, package: name, state, reason, expiresAt });
    }
  }
  return [...found.values()];
}

/** Reads a result's suppressions back as the triage that gave them. */
export function lookupOf(suppressions: readonly Suppression[]): TriageLookup {
  const byKey = new Map(suppressions.map((each) => [keyOf(each.id, each.ecosystem, each.package), each]));
  return ({ id }, { ecosystem, name }) => byKey.get(keyOf(id, ecosystem, name)) ?? byKey.get(id);
}
