import { setImmediate } from 'node:timers/promises';
import { Injectable, StreamableFile } from '@nestjs/common';
import type { Decision } from '../../core/triage/decisions.js';
import type { SbomFormat } from '../../core/sbom/write-sbom.js';
import { Database } from '../../platform/database/database.js';
import { currentDecisions } from '../vulnerabilities/decision.queries.js';
import type { AuditRequestDto } from './audit-request.dto.js';
import { AuditPool } from './workers/audit-pool.js';

/** Audits that belong to no project, and store nothing. */
@Injectable()
export class AuditService {
  private readonly decisionReads = new Map<string, Promise<Decision[]>>();

  constructor(
    private readonly pool: AuditPool,
    private readonly database: Database,
  ) {}

  /** `organizationId` is null for a caller without a key. */
  async report({ skipped, ...files }: AuditRequestDto, organizationId: string | null): Promise<StreamableFile> {
    const triage =
      organizationId === null ? undefined : { decisions: await this.decisionsOf(organizationId), projectId: null };
    return asJson(await this.pool.run('report', { files, skipped, triage, now: Date.now() }, organizationId));
  }

  async sbom(
    { skipped, ...files }: AuditRequestDto,
    document: { readonly format: SbomFormat; readonly name: string },
    organizationId: string,
  ): Promise<StreamableFile> {
    return asJson(await this.pool.run('sbom', { files, skipped, ...document, now: Date.now() }, organizationId));
  }

  /** Requests of one turn of the event loop share a query. It starts after all of them, so it sees earlier triage. */
  private decisionsOf(organizationId: string): Promise<Decision[]> {
    let read = this.decisionReads.get(organizationId);
    if (!read) {
      read = setImmediate().then(() => {
        this.decisionReads.delete(organizationId);
        return currentDecisions(this.database.system(), organizationId, []);
      });
      this.decisionReads.set(organizationId, read);
    }
    return read;
  }
}

function asJson(bytes: Uint8Array): StreamableFile {
  return new StreamableFile(bytes, { type: 'application/json; charset=utf-8' });
}
