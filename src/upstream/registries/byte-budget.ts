/**
 * Bounds the memory that documents hold together while they are read. Past the limit, every reader but the oldest
 * waits, so one of them always finishes and makes room.
 */
export class ByteBudget {
  /** The oldest reader comes first. */
  private readonly held = new Map<object, number>();
  private total = 0;
  private readonly waiting: (() => void)[] = [];

  constructor(private readonly limit: number) {}

  /** Records all that the reader now holds, and resolves when it may read on. */
  async hold(reader: object, bytes: number): Promise<void> {
    this.total += bytes - (this.held.get(reader) ?? 0);
    this.held.set(reader, bytes);
    while (this.total > this.limit && this.held.keys().next().value !== reader) {
      await new Promise<void>((resolve) => this.waiting.push(resolve));
    }
  }

  release(reader: object): void {
    this.total -= this.held.get(reader) ?? 0;
    this.held.delete(reader);
    for (const wake of this.waiting.splice(0)) wake();
  }
}
