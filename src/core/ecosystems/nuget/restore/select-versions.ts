// The rules are those of https://learn.microsoft.com/nuget/concepts/dependency-resolution. Where they leave room,
// the outcome depends on the order of the walk, and this follows what restore does from SDK 9 on.
import type { NugetRange } from '../version-range.js';
import { nugetVersions } from '../version.js';
import type { Catalog, Requirement } from './catalog.js';
import { type Budget, type GraphNode, keyOf } from './graph.js';

/** A reference, as reached along one path from the project. */
interface Visit {
  readonly requirement: Requirement;
  readonly parent: Visit | undefined;
  readonly depth: number;
}

/** The visit that decides an id's version so far. */
interface Holder {
  visit: Visit;
  /** Others that named a lower range of this id. Each wins over whatever lies below it, as the holder's parent does. */
  readonly claimants: Set<Requirement>;
  expansions: number;
}

/** How many paths into one package are followed. Their number can be exponential, and later ones rarely matter. */
const MAX_EXPANSIONS = 8;
/** A waiting visit holds memory as well as taking time. */
const QUEUEING_STEPS = 8;

/** Ranges compare by where they start and not by the version that they find, so `1.1` gives way to `1.2` even if it found 2.0. */
function asksForMore(range: NugetRange | undefined, than: NugetRange | undefined): boolean {
  if (!range || !than) return !!range;
  const [a, b] = [range.rank, than.rank];
  // Oddly, a range without a lower bound outranks all others.
  return !!b && (!a || nugetVersions.compare(a, b) > 0);
}

function passesThrough(path: Visit | undefined, test: (requirement: Requirement) => boolean): boolean {
  for (let step = path; step; step = step.parent) if (test(step.requirement)) return true;
  return false;
}

/** Whether one path is the start of the other. */
function inLine(first: Visit | undefined, second: Visit | undefined): boolean {
  let [a, b] = [first, second];
  while (a && b && a !== b) {
    const difference = a.depth - b.depth;
    if (difference === 0 && a.requirement !== b.requirement) return false;
    if (difference >= 0) a = a.parent;
    if (difference <= 0) b = b.parent;
  }
  return true;
}

/** Walks breadth first, and lets a higher range displace a cousin's along with all that the cousin brought in. */
export class VersionSelector {
  private holders = new Map<string, Holder>();
  /** Each displaced range, with the visit that displaced it. */
  private readonly displaced = new Map<Requirement, Visit>();
  private readonly direct: ReadonlySet<string>;

  constructor(
    private readonly root: GraphNode,
    private readonly catalog: Catalog,
    private readonly budget: Budget,
  ) {
    this.direct = new Set(root.references.map(keyOf));
  }

  /** The reference that decides each id. It is partial if the budget ran out. */
  async select(): Promise<Map<string, Requirement>> {
    while (!(await this.walk()));
    return new Map([...this.holders].map(([key, { visit }]) => [key, visit.requirement]));
  }

  /** False when it has to start again. */
  private async walk(): Promise<boolean> {
    this.holders = new Map();
    const queue = this.root.references.map((reference): Visit => ({
      requirement: this.catalog.requirement(reference),
      parent: undefined,
      depth: 1,
    }));
    const dropped = new Set<Requirement>();
    for (const visit of queue) {
      const { requirement, parent, depth } = visit;
      if (requirement.match.gap?.status === 'pending') await this.catalog.lookUpPending();
      this.budget.spend(depth);
      if (this.budget.exhausted) break;
      if (this.displaced.has(requirement)) continue;
      if (dropped.size > 0 && passesThrough(parent, (step) => dropped.has(step))) continue;

      let holder = this.holders.get(requirement.key);
      if (holder && !this.contest(visit, holder)) continue;
      const loser = holder?.visit.requirement;
      if (loser && loser !== requirement) {
        if (this.displace(loser, visit)) return false;
        dropped.add(loser);
        holder = undefined;
      }
      holder ??= { visit, claimants: new Set(), expansions: 0 };
      // Restore remembers only the latest path to a range, and forgets who gave way to an earlier one.
      holder.visit = visit;
      holder.claimants.clear();
      this.holders.set(requirement.key, holder);
      if (holder.expansions++ >= MAX_EXPANSIONS) continue;
      for (const next of this.catalog.below(requirement)) {
        this.budget.spend(QUEUEING_STEPS);
        if (this.direct.has(next.key) || this.holders.get(next.key)?.visit.requirement === next) continue;
        // A pinned package counts as the project's own, whoever brought it in.
        const place = this.catalog.isPinned(next)
          ? { parent: undefined, depth: 1 }
          : { parent: visit, depth: depth + 1 };
        queue.push({ requirement: next, ...place });
      }
    }
    return true;
  }

  /** Whether a visit takes the holder's place. The parent of a lower one is noted as a claimant. */
  private contest({ requirement, parent }: Visit, { visit: held, claimants }: Holder): boolean {
    if (inLine(held.parent, parent)) return false;
    if (requirement === held.requirement) return true;
    if (asksForMore(requirement.range, held.requirement.range))
      return !passesThrough(parent, (step) => claimants.has(step));
    if (parent) claimants.add(parent.requirement);
    return false;
  }

  /** Returns true when a version was decided by a dependency of the loser, and must be decided again. */
  private displace(loser: Requirement, winner: Visit): boolean {
    const isBelowLoser = ({ parent, depth }: Visit): boolean => {
      this.budget.spend(depth);
      return passesThrough(parent, (step) => step === loser);
    };
    const undone = [...this.displaced].filter(([, visit]) => isBelowLoser(visit));
    for (const [requirement] of undone) this.displaced.delete(requirement);
    this.displaced.set(loser, winner);
    return undone.length > 0 || [...this.holders.values()].some(({ visit }) => isBelowLoser(visit));
  }
}
