import { serialize } from 'node:v8';
import { Injectable } from '@nestjs/common';
import type { AuditRequest } from '../../core/model/audit-request.js';
import { runAuditWithInventory, takeInventory, type AuditSources } from '../../core/audit/run-audit.js';
import type { SkippedFile } from '../../core/audit/skipped-files.js';
import { OverAllowance } from '../../core/model/allowance.js';
import { decodeText } from '../../core/model/decode-text.js';
import { suppressionsIn } from '../../core/triage/triage.js';
import { Database } from '../../platform/database/database.js';
import { ORDINARY_BODY_BYTES } from '../../platform/load/body-admission.js';
import { Metrics } from '../../platform/metrics/metrics.js';
import { AdvisoryCatalog } from '../advisories/advisory-catalog.js';
import { Registries } from '../registries/registries.js';
import { readDecisions } from '../vulnerabilities/read-decisions.js';
import { AuditHelper } from './helper/audit-helper.js';
import type { Examined, LentSources } from './helper/lent-sources.js';
import type { JobKind } from './helper/messages.js';
import { judgeAudit, type FindSuppressions, type JudgedAudit } from './judged-audit.js';

/** What about fifty plain project files take. */
const WORK_ON_EVENT_LOOP = 60_000_000;

export interface Access {
  /** Null for a caller without a key. */
  readonly organizationId: string | null;
}

/** The audit pipeline, on this process's advisories and registries. */
@Injectable()
export class Auditor {
  constructor(
    private readonly helper: AuditHelper,
    private readonly catalog: AdvisoryCatalog,
    private readonly registries: Registries,
    private readonly metrics: Metrics,
    private readonly database: Database,
  ) {}

  async audit(files: AuditRequest, access: Access, skipped?: readonly SkippedFile[]): Promise<JudgedAudit> {
    return judgeAudit({ files, skipped }, await this.auditWithInventory(files, access, skipped), this.triageOf(access));
  }

  auditWithInventory(files: AuditRequest, access: Access, skipped?: readonly SkippedFile[]): Promise<Examined> {
    return hereUnlessHeavy(files, {
      here: async () => {
        const sources = { ...this.sources(access), workLimit: WORK_ON_EVENT_LOOP };
        const { exploitationLoaded } = sources.advisories;
        return { ...(await runAuditWithInventory(files, sources, skipped)), exploitationLoaded };
      },
      inHelper: async () => {
        const json = await this.helper.run(
          'inventory',
          serialize({ files, skipped }),
          () => this.sources(access),
          access.organizationId === null,
        );
        return JSON.parse(decodeText(json)) as Examined;
      },
    });
  }

  /** Rejects as an audit of these files would. */
  async checkReadable(files: AuditRequest, access: Access): Promise<void> {
    await hereUnlessHeavy<unknown>(files, {
      here: () => takeInventory(files, this.registries.forAudit(access), WORK_ON_EVENT_LOOP),
      inHelper: () => this.helper.run('check', serialize({ files }), () => this.sources(access)),
    });
  }

  /** A route's answer to an unparsed body, as JSON. */
  answerInHelper(route: JobKind, body: Buffer, access: Access): Promise<Buffer> {
    const sources = (): LentSources => ({ ...this.sources(access), findSuppressions: this.triageOf(access) });
    return this.helper.run(route, body, sources, access.organizationId === null);
  }

  /** An audit belongs to no project, so only the decisions for the whole organization hold. */
  private triageOf({ organizationId }: Access): FindSuppressions | undefined {
    if (organizationId === null) return undefined;
    return async (reports) => {
      const decisions = await readDecisions(this.database.forOrganization(organizationId), organizationId, []);
      return suppressionsIn({ reports }, decisions.lookupFor(null, Date.now()));
    };
  }

  private sources(access: Access): AuditSources {
    const onPhaseEnd = this.metrics.auditStopwatch();
    return { advisories: this.catalog.snapshot(), registry: this.registries.forAudit(access), onPhaseEnd };
  }
}

/** Small project files can be costly too, which only evaluating them shows. */
async function hereUnlessHeavy<Result>(
  files: AuditRequest,
  { here, inHelper }: Record<'here' | 'inHelper', () => Promise<Result>>,
): Promise<Result> {
  if (isLarge(files)) return inHelper();
  try {
    return await here();
  } catch (error) {
    if (error instanceof OverAllowance) return inHelper();
    throw error;
  }
}

function isLarge({ content = '', manifests = [], files = [] }: AuditRequest): boolean {
  return (
    [...manifests, ...files].reduce((sum, file) => sum + file.content.length, content.length) > ORDINARY_BODY_BYTES
  );
}
