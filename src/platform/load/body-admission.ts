import type { Request, Response } from 'express';
import { Failure } from '../../core/model/errors.js';
import { LIMITS } from '../../core/model/limits.js';
import { MEGABYTE } from '../../core/model/units.js';
import { whenSent, type BodyReader } from '../http/transfer.js';
import { ByteBudget, type Share } from './byte-budget.js';
import { TransferPool } from './transfer-pool.js';

/** Holding any request costs about this much, so a smaller body is not worth counting. */
const SMALL_BODY_BYTES = 64 * 1024;
const ORDINARY_BODY_BYTES = 3 * MEGABYTE;
const waitMs = 20_000;

/** A request's claim on the memory for bodies. */
export interface Admission {
  /** Reads the body, and rejects with a 503 when there is no capacity for it. */
  read(body: BodyReader): Promise<Buffer>;
  /** Gives the memory back. It is called once the answer has been written, whether or not `read` succeeded. */
  release(request: Request, response: Response): Promise<void>;
}

/** Bounds the memory that bodies take. Each kind of request has its own budget, so none can crowd out another. */
export class BodyAdmission {
  private readonly keylessTransfers = new TransferPool(64 * MEGABYTE);
  private readonly keyless = new ByteBudget({ bytes: 16 * MEGABYTE, waiters: 8, waitMs }, 'requests without a key');
  private readonly ordinary = new ByteBudget({ bytes: 40 * MEGABYTE, waiters: 32, waitMs }, 'uploads');
  private readonly large = new ByteBudget(
    { bytes: 2 * LIMITS.manifestBodyBytes, waiters: 12, waitMs },
    'large uploads',
  );

  /** A route with a small limit, such as sign-in, never needs a budget, and so keeps working during a flood of scans. */
  admit(isPublic: boolean, limit: number): Admission {
    return isPublic && limit > SMALL_BODY_BYTES ? this.admitKeyless() : this.admitKeyed();
  }

  /**
   * A caller with a key reserves its whole length once its first bytes have arrived. Many large uploads at once are
   * then read one after another, where counting them as they arrive would leave each with a part and none complete.
   */
  private admitKeyed(): Admission {
    let share: Share | undefined;
    return {
      read: async (body) => {
        await body.read({ pauseAfter: SMALL_BODY_BYTES });
        const bytes = body.isCompressed ? body.limit : body.length > SMALL_BODY_BYTES ? body.maxLength : 0;
        if (bytes > SMALL_BODY_BYTES) {
          share = await (bytes > ORDINARY_BODY_BYTES ? this.large : this.ordinary).take(bytes);
          body.reserve();
          await body.read();
        }
        return contentOf(body, share);
      },
      release: async (request, response) => {
        await whenSent(request, response);
        share?.keep(0);
      },
    };
  }

  /**
   * A caller without a key reserves nothing while the service waits on it. Its body and its answer lie in the transfer
   * pool, and it has a share of the budget only from its body's last byte until its answer is written.
   */
  private admitKeyless(): Admission {
    const pool = this.keylessTransfers;
    let share: Share | undefined;
    return {
      read: async (body) => {
        const busy = 'The service is busy with too many requests without a key; try again shortly.';
        const upload = { evict: () => body.abort(new Failure('unavailable', busy)) };
        await body.read({ onProgress: () => pool.hold(upload, body.length) }).finally(() => pool.release(upload));
        share = await this.keyless.take(body.isCompressed ? body.limit : Math.max(body.length, SMALL_BODY_BYTES));
        return contentOf(body, share);
      },
      release: async (request, response) => {
        share?.keep(0);
        const download = { evict: () => void request.socket.destroy() };
        pool.hold(download, response.writableLength);
        await whenSent(request, response);
        pool.release(download);
      },
    };
  }
}

/** A chunked or compressed body has reserved its route's limit, and gives back what it turns out not to need. */
async function contentOf(body: BodyReader, share: Share | undefined): Promise<Buffer> {
  const content = await body.content();
  share?.keep(Math.max(content.length, SMALL_BODY_BYTES));
  return content;
}
