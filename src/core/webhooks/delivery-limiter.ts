const SLOTS = 4;
/** The spacing between waiting deliveries, so that a backlog of any length costs only a few tries a second. */
const SPACING_MS = 50;
const MAX_WAIT_MS = 300_000;

/** Limits the requests to one webhook, so that a receiver that hangs or asks for a pause delays only itself. */
export class DeliveryLimiter {
  private sending = 0;
  private notBefore = 0;
  private lastRetryAt = 0;

  /** `gapMs` is the least time between the starts of two requests. */
  constructor(private readonly gapMs: number) {}

  /** Takes a slot and returns 0, or else returns how many milliseconds to wait before trying again. */
  acquire(now: number): number {
    if (this.sending < SLOTS && now >= this.notBefore) {
      this.sending += 1;
      this.notBefore = now + this.gapMs;
      return 0;
    }
    // The spacing is a little more than the gap, because retries do not start exactly on time.
    const retryAt = Math.max(now, this.notBefore, this.lastRetryAt + this.gapMs * 1.2) + SPACING_MS;
    this.lastRetryAt = Math.min(retryAt, now + MAX_WAIT_MS);
    return this.lastRetryAt - now;
  }

  release(): void {
    this.sending -= 1;
  }

  pause(now: number, ms: number): void {
    this.notBefore = Math.max(this.notBefore, now + Math.min(ms, MAX_WAIT_MS));
  }
}
