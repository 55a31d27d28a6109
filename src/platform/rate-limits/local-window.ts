export const WINDOW_SECONDS = 60;

/** Counts the last minute's requests in one-second buckets, so that counting costs the same under any limit. */
export class LocalWindow {
  private readonly hits = new Map<number, number>();

  /** Admits as many of `wanted` requests as the limit allows, and returns that number. */
  admit(wanted: number, limit: number, now: number): number {
    const admitted = Math.min(wanted, this.remaining(limit, now));
    const second = Math.floor(now / 1000);
    if (admitted > 0) this.hits.set(second, (this.hits.get(second) ?? 0) + admitted);
    return admitted;
  }

  remaining(limit: number, now: number): number {
    let used = 0;
    for (const [second, count] of this.hits) {
      if (second + WINDOW_SECONDS > now / 1000) used += count;
      else this.hits.delete(second);
    }
    return Math.max(0, limit - used);
  }
}
