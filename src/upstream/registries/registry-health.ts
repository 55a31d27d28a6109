import { LRUCache } from 'lru-cache';
import { messageOf } from '../../core/model/errors.js';
import { UpstreamError } from '../http/upstream-error.js';
import { RateLimited } from './registry-json.js';

const FAILURES_TO_PAUSE = 5;
const PAUSE_MS = 15_000;
const MAX_PAUSE_MS = 15 * 60_000;
const BUSY_MS = 15 * 60_000;

/** Remembers what a registry has failed at, so that it is neither asked nor waited for in vain. */
export class RegistryHealth {
  /** Counts the registry's answers. */
  answers = 0;
  /** Set by a failure or by an audit that waited in vain; cleared by the next answer. */
  suspect = false;
  /** Failures are kept by package name, so that one broken package cannot pause the whole registry. */
  private readonly failedInARow = new Set<string>();
  private readonly failed = new LRUCache<string, { reason: string; until: number }>({ max: 10_000 });
  private pause?: { reason: string; until: number };
  private busyUntil = 0;

  constructor(private readonly now: () => number) {}

  /** Why the package should not be asked for now, if it should not. */
  refusal(name: string): string | undefined {
    const now = this.now();
    return [this.pause, this.failed.get(name)].find((block) => block && now < block.until)?.reason;
  }

  /** Whether the registry has lately answered that it is asked too much. */
  get isBusy(): boolean {
    return this.now() < this.busyUntil;
  }

  noteBusy(): void {
    this.busyUntil = this.now() + BUSY_MS;
  }

  noteAnswer(): void {
    this.answers++;
    this.suspect = false;
    this.failedInARow.clear();
  }

  noteFailure(name: string, error: unknown): void {
    const reason = messageOf(error);
    this.failed.set(name, { reason, until: this.now() + PAUSE_MS });
    if (!isOutage(error)) return this.noteAnswer();

    this.suspect = true;
    if (this.failedInARow.size < FAILURES_TO_PAUSE) this.failedInARow.add(name);
    if (error instanceof RateLimited || this.failedInARow.size >= FAILURES_TO_PAUSE) {
      const askedMs = error instanceof RateLimited ? error.waitMs : undefined;
      const until = this.now() + Math.min(askedMs ?? PAUSE_MS, MAX_PAUSE_MS);
      this.pause = { reason, until: Math.max(until, this.pause?.until ?? 0) };
    }
  }
}

/** A 403 does not count, because registry firewalls answer it for single packages. */
function isOutage(error: unknown): boolean {
  if (!(error instanceof UpstreamError)) return false;
  const { fault, status = 0 } = error;
  return fault === 'status' ? status >= 500 || [401, 407, 408, 429].includes(status) : fault !== 'too-large';
}
