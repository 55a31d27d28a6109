export interface Transfer {
  /** Stops the transfer and frees its bytes. */
  evict(): void;
}

/**
 * Counts the bytes of transfers that are waiting on their callers. Past its capacity the pool evicts the oldest
 * transfers, so slow callers lose their memory to quick ones and can never keep them out.
 */
export class TransferPool {
  private total = 0;
  /** A map keeps its keys in order of insertion, so the oldest transfer comes first. */
  private readonly held = new Map<Transfer, number>();

  constructor(private readonly capacity: number) {}

  /** Records how many bytes a transfer holds now. Only other transfers are evicted for it. */
  hold(transfer: Transfer, bytes: number): void {
    this.total += bytes - (this.held.get(transfer) ?? 0);
    this.held.set(transfer, bytes);
    for (const oldest of this.held.keys()) {
      if (this.total <= this.capacity) return;
      if (oldest === transfer) continue;
      this.release(oldest);
      oldest.evict();
    }
  }

  release(transfer: Transfer): void {
    this.total -= this.held.get(transfer) ?? 0;
    this.held.delete(transfer);
  }
}
