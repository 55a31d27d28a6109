import { Injectable } from '@nestjs/common';
import type { AuditResult } from '../../../core/audit/audit-result.js';
import type { Inventory } from '../../../core/audit/inventory.js';
import { gradeOf } from '../../../core/grading/grade.js';
import { judgeFiles, withPolicyGaps } from '../../../core/policy/judge-files.js';
import type { PolicyResult } from '../../../core/policy/policy-result.js';
import type { TriageLookup } from '../../../core/triage/triage.js';
import { Auditor } from '../../audit/auditor.js';
import { pack } from '../packing.js';
import type { Project } from '../project.entity.js';
import { ReadSource, type Source } from './read-source.js';
import type { StartScanDto } from './scan.dto.js';

export interface Examination extends Pick<Source, 'ref' | 'commit' | 'repositoryUrl' | 'head'> {
  readonly inventory: Inventory;
  readonly result: AuditResult;
  readonly packed: { readonly inventory: Buffer; readonly result: Buffer };
  /** Undefined without a policy file. Triage is read when the scan is recorded. */
  readonly judge: (triage: TriageLookup) => PolicyResult | undefined;
}

/** The part of a scan that needs the network. It writes nothing. */
@Injectable()
export class ExamineProject {
  constructor(
    private readonly sources: ReadSource,
    private readonly auditor: Auditor,
  ) {}

  async examine(project: Project, request: StartScanDto, signal?: AbortSignal): Promise<Examination> {
    const source = await this.sources.read(project, request, signal);
    const options = {
      targetFramework: project.targetFramework ?? undefined,
      licensePolicy: project.licensePolicy ?? undefined,
    };
    const audited = await this.auditor.auditWithInventory(
      { ...source.files, ...options },
      { organizationId: project.organizationId },
      source.skipped,
    );
    const { inventory, exploitationLoaded } = audited;
    const result = withPolicyGaps(source, withWarningsOf(source, audited.result));
    return {
      ref: source.ref,
      commit: source.commit,
      repositoryUrl: source.repositoryUrl,
      head: source.head,
      inventory,
      result,
      packed: { inventory: await pack(inventory), result: await pack(result) },
      judge: (triage) => judgeFiles(source, result, { now: Date.now(), exploitationLoaded, triage }),
    };
  }
}

function withWarningsOf({ gaps, warnings }: Source, result: AuditResult): AuditResult {
  const complete = result.complete && gaps.length === 0;
  const grade = gradeOf(result.score, complete);
  return { ...result, complete, grade, warnings: [...gaps, ...result.warnings, ...warnings] };
}
