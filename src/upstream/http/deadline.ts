import { UpstreamError } from './upstream-error.js';

const IDLE_CODES = new Set(['UND_ERR_CONNECT_TIMEOUT', 'UND_ERR_HEADERS_TIMEOUT', 'UND_ERR_BODY_TIMEOUT']);

/** The time allowed to one GET, with its redirects, retries and body. */
export class Deadline {
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;
  private readonly endsAt: number;
  private readonly timer: NodeJS.Timeout;
  private expired = false;

  constructor(
    private readonly allowedMs: number,
    private readonly cancellers: readonly AbortSignal[],
  ) {
    this.endsAt = Date.now() + allowedMs;
    this.timer = setTimeout(() => {
      this.expired = true;
      this.abort();
    }, allowedMs).unref();
    for (const canceller of cancellers) canceller.addEventListener('abort', this.abort);
    if (cancellers.some((canceller) => canceller.aborted)) this.abort();
  }

  allows(waitMs: number): boolean {
    return !this.signal.aborted && Date.now() + waitMs < this.endsAt;
  }

  /** Aborts any work that is still running. */
  readonly abort = (): void => {
    clearTimeout(this.timer);
    for (const canceller of this.cancellers) canceller.removeEventListener('abort', this.abort);
    this.controller.abort();
  };

  /** Describes an error by its code and never by its message, which may quote a URL or a header. */
  explain(error: unknown, origin: string): UpstreamError {
    if (error instanceof UpstreamError) return error;
    if (this.expired) return new UpstreamError('timeout', `${origin} did not answer within ${this.allowedMs} ms.`);
    if (this.signal.aborted) return new UpstreamError('cancelled', `The request to ${origin} was cancelled.`);
    const code = String((error as { code?: string | number } | null)?.code ?? 'unknown error');
    if (IDLE_CODES.has(code)) return new UpstreamError('timeout', `${origin} stopped answering (${code}).`);
    if (code.startsWith('Z_')) return new UpstreamError('malformed', `${origin} sent broken compressed data.`);
    return new UpstreamError('network', `The connection to ${origin} failed (${code}).`);
  }
}
