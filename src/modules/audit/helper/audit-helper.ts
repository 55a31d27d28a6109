import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import type { AuditSources } from '../../../core/audit/run-audit.js';
import { LIMITS } from '../../../core/model/limits.js';
import { ByteBudget } from '../../../platform/load/byte-budget.js';
import { Log } from '../../../platform/logging/log.js';
import { HelperProcess } from './helper-process.js';
import type { JobKind } from './messages.js';

const IDLE_MS = 60_000;
/** A small input that comes here is a costly one. */
const LEAST_CHARGE = 2 * 1024 * 1024;
const waiters = 256;

/** Runs audits in a second process, which starts when it is needed and ends when it is idle. */
@Injectable()
export class AuditHelper implements OnApplicationShutdown {
  private readonly keyed = new ByteBudget({ bytes: LIMITS.manifestBodyBytes, waiters }, 'audits');
  private readonly anonymous = new ByteBudget({ bytes: LIMITS.publicBodyBytes, waiters }, 'scans');
  private process?: HelperProcess;
  private running = 0;
  private idle?: NodeJS.Timeout;

  constructor(private readonly log: Log) {}

  /** Resolves with JSON. The sources are taken when the job's turn comes, so that they are current. */
  async run(kind: JobKind, input: Uint8Array, sources: () => AuditSources, isAnonymous = false): Promise<Buffer> {
    const share = await (isAnonymous ? this.anonymous : this.keyed).take(Math.max(input.length, LEAST_CHARGE));
    this.running += 1;
    clearTimeout(this.idle);
    try {
      if (!this.process || this.process.ended) this.process = new HelperProcess(this.log);
      return await this.process.run(kind, input, sources());
    } finally {
      share.keep(0);
      if (--this.running === 0) this.idle = setTimeout(() => this.process?.end(), IDLE_MS).unref();
    }
  }

  onApplicationShutdown(): void {
    this.process?.end();
  }
}
