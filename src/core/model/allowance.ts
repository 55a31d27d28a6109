/** A request needs more work than its caller allowed, and may be run again with a greater allowance. */
export class OverAllowance extends Error {}

/** Counts the work of evaluating all the project files of one request, in the units of MSBuild's `Budget`. */
export class Allowance {
  spent = 0;

  constructor(private readonly limit = Infinity) {}

  spend(work: number): void {
    this.spent += work;
    if (this.spent > this.limit) throw new OverAllowance();
  }
}
