/** Runs a bounded number of tasks at once, taking from each batch in turn, so that a large one cannot starve a small one. */
export class FairQueue {
  private readonly batches = new Set<(() => Promise<void>)[]>();
  private running = 0;
  private waiting = 0;

  constructor(private readonly concurrency: () => number) {}

  get backlog(): number {
    return this.waiting;
  }

  /** The tasks must not reject. */
  add(tasks: readonly (() => Promise<void>)[]): void {
    if (tasks.length === 0) return;
    this.batches.add(tasks.toReversed());
    this.waiting += tasks.length;
    this.startMore();
  }

  private startMore(): void {
    // A set's iterator also visits what is added meanwhile, so a batch put back at the end comes round again.
    for (const batch of this.batches) {
      if (this.running >= this.concurrency()) return;
      const task = batch.pop();
      this.batches.delete(batch);
      if (batch.length > 0) this.batches.add(batch);
      if (!task) continue;
      this.waiting--;
      this.running++;
      void task().finally(() => {
        this.running--;
        this.startMore();
      });
    }
  }
}
