import type { Triage, TriageLookup } from './triage.js';

export interface Decision extends Triage {
  readonly id: string;
  /** Null when it is for the whole organization. */
  readonly projectId: string | null;
  /** The vulnerability's id and aliases. */
  readonly ids: readonly string[];
}

type Named = Parameters<TriageLookup>[0];

/** An organization's triage decisions. Of those in one scope the latest holds, and a project's own goes first. */
export class Decisions {
  private readonly positions = new Map<string, number>();

  constructor(private readonly oldestFirst: readonly Decision[]) {
    oldestFirst.forEach(({ projectId, ids }, position) => {
      for (const id of ids) this.positions.set(`${projectId} ${id}`, position);
    });
  }

  /** Expired or not. */
  latest(projectId: string | null, { id, aliases }: Named): Decision | undefined {
    const positions = [id, ...aliases].map((each) => this.positions.get(`${projectId} ${each}`) ?? -1);
    return this.oldestFirst[Math.max(...positions)];
  }

  /** Without a project, only the organization's decisions hold. */
  lookupFor(projectId: string | null, now: number): TriageLookup {
    return (vulnerability) => {
      const holding = [this.latest(projectId, vulnerability), this.latest(null, vulnerability)].find(
        (decision) => decision && (decision.expiresAt === null || Date.parse(decision.expiresAt) > now),
      );
      return holding && { state: holding.state, reason: holding.reason, expiresAt: holding.expiresAt };
    };
  }
}
