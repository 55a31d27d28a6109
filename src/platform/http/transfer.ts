// Reads request bodies and watches answers, so that a slow caller cannot hold memory for as long as it likes.
import { promisify } from 'node:util';
import { brotliDecompress, gunzip, inflate } from 'node:zlib';
import type { Request, Response } from 'express';
import { Failure, messageOf } from '../../core/model/errors.js';

/** A transfer must move `bytes` in each period of `ms`. */
export interface MinimumRate {
  readonly bytes: number;
  readonly ms: number;
}

const MINIMUM_RATE: MinimumRate = { bytes: 100 * 1024, ms: 10_000 };

/** The kernel reports a reader's progress in large steps, so an answer may stand still for longer than a body. */
const ANSWER_GRACE_PERIODS = 3;

const DECOMPRESSORS = new Map([
  ['gzip', promisify(gunzip)],
  ['deflate', promisify(inflate)],
  ['br', promisify(brotliDecompress)],
]);

/** Collects a request's body. Its memory grows with the bytes that arrive, whatever length the request declares. */
export class BodyReader {
  /** The bytes that have arrived. */
  length = 0;
  /** The most that can arrive: the declared length, or else the limit. */
  readonly maxLength: number;
  readonly isCompressed: boolean;
  private readonly encoding: string;
  private buffer = Buffer.alloc(0);
  private settle?: (error?: Failure) => void;

  constructor(
    private readonly request: Request,
    readonly limit: number,
    private readonly rate = MINIMUM_RATE,
  ) {
    const { headers } = request;
    this.maxLength = headers['transfer-encoding'] ? limit : Number(headers['content-length'] ?? 0);
    if (this.maxLength > limit) throw this.tooLarge();
    this.encoding = headers['content-encoding']?.toLowerCase() ?? 'identity';
    this.isCompressed = this.encoding !== 'identity';
  }

  /** Reads to the end, or pauses once more than `pauseAfter` bytes have arrived. A pause does not count as slowness. */
  read({ pauseAfter = Infinity, onProgress }: { pauseAfter?: number; onProgress?: () => void } = {}): Promise<void> {
    const { request, rate } = this;
    return new Promise((resolve, reject) => {
      let lengthAtLastCheck = this.length;
      const timer = setInterval(() => {
        if (this.length - lengthAtLastCheck < rate.bytes) settle(this.tooSlow());
        lengthAtLastCheck = this.length;
      }, rate.ms);
      const onData = (chunk: Buffer): void => {
        if (this.length + chunk.length > this.limit) return settle(this.tooLarge());
        this.append(chunk);
        onProgress?.();
        if (this.length <= pauseAfter) return;
        request.pause();
        settle();
      };
      const onEnd = (): void =>
        settle(
          request.readableEnded ? undefined : new Failure('invalid', 'The request ended before its body had arrived.'),
        );
      const settle = (error?: Failure): void => {
        clearInterval(timer);
        request.off('data', onData).off('end', onEnd).off('close', onEnd);
        if (error) reject(error);
        else resolve();
      };
      this.settle = settle;
      if (request.readableEnded || request.destroyed) onEnd();
      else request.on('data', onData).on('end', onEnd).on('close', onEnd).resume();
    });
  }

  /** Takes the memory for a declared length at once, which saves copying a large body as it grows. */
  reserve(): void {
    if (!this.request.headers['transfer-encoding']) this.grow(this.maxLength);
  }

  /** Makes a `read` that is under way fail. */
  abort(error: Failure): void {
    this.settle?.(error);
  }

  /** The body that was read, decompressed. The limit holds for the decompressed size too. */
  async content(): Promise<Buffer> {
    const bytes = this.buffer.subarray(0, this.length);
    if (!this.isCompressed || this.length === 0) return bytes;
    const decompress = DECOMPRESSORS.get(this.encoding);
    if (!decompress) throw new Failure('invalid', 'The request cannot be read: compress it with gzip, deflate or br.');
    return decompress(bytes, { maxOutputLength: this.limit }).catch((error: NodeJS.ErrnoException) => {
      if (error.code === 'ERR_BUFFER_TOO_LARGE') throw this.tooLarge();
      throw new Failure('invalid', `The request cannot be read: ${messageOf(error)}.`);
    });
  }

  /** Frees the body, and drops whatever is still to come, so that a refused caller gets to read its answer. */
  discard(): void {
    this.buffer = Buffer.alloc(0);
    this.request.resume();
  }

  /** One growing buffer is used because a list of one-byte chunks would take a hundred times their size. */
  private append(chunk: Buffer): void {
    const needed = this.length + chunk.length;
    if (needed > this.buffer.length) this.grow(Math.min(2 * needed, this.maxLength));
    this.length += chunk.copy(this.buffer, this.length);
  }

  private grow(size: number): void {
    if (size <= this.buffer.length) return;
    const grown = Buffer.allocUnsafe(size);
    this.buffer.copy(grown, 0, 0, this.length);
    this.buffer = grown;
  }

  private tooLarge(): Failure {
    const kilobytes = this.limit / 1024;
    const limit = kilobytes < 1024 ? `${kilobytes} kB` : `${kilobytes / 1024} MB`;
    return new Failure('too-large', `The request body is over this route's limit of ${limit}.`);
  }

  private tooSlow(): Failure {
    const rate = `${this.rate.bytes / 1024} kB every ${this.rate.ms / 1000} seconds`;
    return new Failure('too-slow', `The request body arrived too slowly; send at least ${rate}.`);
  }
}

/** Closes the connection when its caller stops reading an answer, streamed or not. */
export function closeWhenStalled(response: Response, rate = MINIMUM_RATE): void {
  response.setTimeout(ANSWER_GRACE_PERIODS * rate.ms, () => {
    // The socket is also quiet while the handler works.
    if (response.writableLength > 0) response.destroy();
  });
}

/**
 * Settles when an answer that has been written is sent, or its connection has closed. A caller that reads it below the
 * minimum rate is disconnected: the status has gone out, so it is too late for a 408.
 */
export function whenSent({ socket }: Request, response: Response, rate = MINIMUM_RATE): Promise<void> {
  if (response.closed || socket.destroyed) return Promise.resolve();
  return new Promise((resolve) => {
    const periods = ANSWER_GRACE_PERIODS + response.writableLength / rate.bytes;
    const deadline = setTimeout(() => socket.destroy(), periods * rate.ms);
    const finish = (): void => {
      clearTimeout(deadline);
      socket.off('close', finish);
      resolve();
    };
    // A pipelined response that is still queued gets no event when the connection closes.
    socket.once('close', finish);
    response.once('close', finish);
  });
}
