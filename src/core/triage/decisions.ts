import { nameKey } from '../ecosystems/lookup.js';
import type { Ecosystem } from '../model/ecosystem.js';
import type { PackageName, Triage, TriageLookup } from './triage.js';

/** What a decision is narrowed to. Null stands for every project, ecosystem or package. */
export interface DecisionScope {
  readonly projectId: string | null;
  readonly ecosystem: Ecosystem | null;
  readonly package: string | null;
}

/** Times are milliseconds since 1970. */
export interface Decision extends Triage, DecisionScope {
  readonly id: string;
  /** The vulnerability's id and aliases. */
  readonly ids: readonly string[];
  readonly decidedAt: number;
  /** When it was replaced or taken back. */
  readonly endedAt: number | null;
}

/** One vulnerability in one package of one project. Without a project, only the organization's decisions cover it. */
export interface TriageSubject extends PackageName {
  readonly projectId: string | null;
  readonly ids: readonly string[];
}

/** A project's decision goes before the organization's, and within each, one for the package goes first. */
const rankOf = (decision: DecisionScope): number => (decision.projectId ? 0 : 2) + (decision.package ? 0 : 1);

export function covers(decision: DecisionScope, { ecosystem, name }: PackageName): boolean {
  return (
    (decision.ecosystem ?? ecosystem) === ecosystem &&
    nameKey(ecosystem, decision.package ?? name) === nameKey(ecosystem, name)
  );
}

const isUnexpired = ({ expiresAt }: Decision, time: number): boolean =>
  expiresAt === null || Date.parse(expiresAt) > time;

/** The latest decision of each rank, in order of precedence. The first that has not expired holds. */
function latestOfEachRank(oldestFirst: readonly Decision[]): Decision[] {
  const latest = new Map(oldestFirst.map((decision) => [rankOf(decision), decision]));
  return [...latest.values()].sort((a, b) => rankOf(a) - rankOf(b));
}

/** An organization's triage decisions. */
export class Decisions {
  private readonly byId = new Map<string, Decision[]>();

  constructor(decisions: readonly Decision[]) {
    for (const decision of decisions) {
      for (const id of decision.ids) {
        const key = `${decision.projectId} ${id}`;
        if (!this.byId.get(key)?.push(decision)) this.byId.set(key, [decision]);
      }
    }
  }

  /** The decisions that have not ended, in order of precedence. The first that has not expired holds. */
  candidates(subject: TriageSubject): Decision[] {
    return latestOfEachRank(this.covering(subject).filter(({ endedAt }) => endedAt === null));
  }

  /** The decisions that have not ended, and that go before one with this scope. */
  ahead(subject: TriageSubject, scope: DecisionScope): Decision[] {
    return this.covering(subject).filter((decision) => decision.endedAt === null && rankOf(decision) < rankOf(scope));
  }

  lookupFor(projectId: string | null, now: number): TriageLookup {
    return ({ id, aliases }, { ecosystem, name }) => {
      const candidates = this.candidates({ projectId, ecosystem, name, ids: [id, ...aliases] });
      const holding = candidates.find((decision) => isUnexpired(decision, now));
      return holding && { state: holding.state, reason: holding.reason, expiresAt: holding.expiresAt };
    };
  }

  /** Each time at which the triage may have changed, oldest first, with the decision that held from then on. */
  history(subject: TriageSubject): { readonly from: number; readonly holding: Triage | undefined }[] {
    const covering = this.covering(subject);
    const times = covering.flatMap(({ decidedAt, endedAt, expiresAt }) => [
      decidedAt,
      endedAt ?? decidedAt,
      expiresAt === null ? decidedAt : Date.parse(expiresAt),
    ]);
    return [...new Set(times)]
      .sort((a, b) => a - b)
      .map((from) => {
        const inForce = covering.filter(({ decidedAt, endedAt }) => decidedAt <= from && from < (endedAt ?? Infinity));
        return { from, holding: latestOfEachRank(inForce).find((decision) => isUnexpired(decision, from)) };
      });
  }

  /** Oldest first. */
  private covering(subject: TriageSubject): Decision[] {
    const keys = subject.ids.flatMap((id) => [`null ${id}`, `${subject.projectId} ${id}`]);
    return [...new Set(keys.flatMap((key) => this.byId.get(key) ?? []))]
      .filter((decision) => covers(decision, subject))
      .sort((a, b) => a.decidedAt - b.decidedAt);
  }
}
