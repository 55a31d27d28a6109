import { Failure } from '../../core/model/errors.js';

export interface BudgetLimits {
  readonly bytes: number;
  /** How many requests may wait for capacity. `waitMs` limits how long each one waits. */
  readonly waiters: number;
  readonly waitMs?: number;
}

export interface Share {
  /** Shrinks the share to this many bytes, and returns the rest to the budget. */
  keep(bytes: number): void;
}

interface Waiter {
  readonly bytes: number;
  readonly arrivedAt: number;
  readonly admit: () => void;
}

/** A budget of bytes, granted in order of arrival. A request larger than the budget takes the whole budget. */
export class ByteBudget {
  private free: number;
  private readonly waiting: Waiter[] = [];

  constructor(
    private readonly limits: BudgetLimits,
    /** The end of the message "The service is busy with too many …". */
    private readonly what: string,
  ) {
    this.free = limits.bytes;
  }

  /** A request that comes back for another share keeps its place by giving the time when it first arrived. */
  async take(wanted: number, arrivedAt = performance.now()): Promise<Share> {
    let held = Math.min(wanted, this.limits.bytes);
    if (this.waiting.length === 0 && held <= this.free) this.free -= held;
    else await this.wait(held, arrivedAt);
    return {
      keep: (bytes) => {
        if (bytes >= held) return;
        this.free += held - bytes;
        held = bytes;
        this.admitWaiting();
      },
    };
  }

  async during<Result>(bytes: number, work: () => Promise<Result>): Promise<Result> {
    const share = await this.take(bytes);
    try {
      return await work();
    } finally {
      share.keep(0);
    }
  }

  private wait(bytes: number, arrivedAt: number): Promise<void> {
    const { waiters, waitMs } = this.limits;
    const busy = (): Failure =>
      new Failure('unavailable', `The service is busy with too many ${this.what}; try again shortly.`);
    if (this.waiting.length >= waiters) return Promise.reject(busy());
    return new Promise((resolve, reject) => {
      const giveUp = (): void => {
        this.waiting.splice(this.waiting.indexOf(waiter), 1);
        reject(busy());
        this.admitWaiting();
      };
      const timer = waitMs === undefined ? undefined : setTimeout(giveUp, waitMs);
      const admit = (): void => {
        clearTimeout(timer);
        resolve();
      };
      const waiter = { bytes, arrivedAt, admit };
      this.waiting.splice(this.waiting.findLastIndex((other) => other.arrivedAt <= arrivedAt) + 1, 0, waiter);
      this.admitWaiting();
    });
  }

  private admitWaiting(): void {
    for (let waiter = this.waiting[0]; waiter && waiter.bytes <= this.free; waiter = this.waiting[0]) {
      this.free -= waiter.bytes;
      this.waiting.shift();
      waiter.admit();
    }
  }
}
