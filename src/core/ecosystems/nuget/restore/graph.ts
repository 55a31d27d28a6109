import type { NugetVersion } from '../version.js';

/** A package id with a version range, as a project or a package writes it. */
export interface Reference {
  readonly id: string;
  readonly range: string;
}

/** A project, or one version of a package. */
export interface GraphNode {
  /** The id in lower case. */
  readonly key: string;
  readonly id: string;
  /** Absent for a project. */
  readonly version?: NugetVersion;
  readonly references: readonly Reference[];
}

export const keyOf = ({ id }: { readonly id: string }): string => id.toLowerCase();

/** Steps that one restore may take. */
const MAX_STEPS = 10_000_000;

/** Bounds the work, since a registry's packages can be made to depend on one another without end. */
export class Budget {
  private steps = 0;

  spend(steps: number): void {
    this.steps += steps;
  }

  get exhausted(): boolean {
    return this.steps > MAX_STEPS;
  }
}
