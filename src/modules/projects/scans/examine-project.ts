import { Injectable } from '@nestjs/common';
import type { AuditRequest, LicensePolicy, SourceFile } from '../../../core/model/audit-request.js';
import type { AuditResult } from '../../../core/model/audit-result.js';
import { isCompleteApartFromAdvisories } from '../../../core/audit/match-inventory.js';
import { withPathPrefix, type ScannedFiles } from '../../../core/exposure/left-out-files.js';
import { gradeOf } from '../../../core/policy/grade.js';
import { normalizePath } from '../../../core/model/paths.js';
import { appliedPolicy, applyPolicy, withPolicyGaps } from '../../../core/policy/apply-policy.js';
import type { PolicyResult } from '../../../core/policy/policy-result.js';
import type { Policy } from '../../../core/policy/read-policy.js';
import type { TriageLookup } from '../../../core/triage/triage.js';
import { Auditor } from '../../audit/auditor.js';
import { pack } from '../packing.js';
import type { Project } from '../project.entity.js';
import { repositoryAt } from '../refs.js';
import { policyFileIn, ReadSource, type Source } from './read-source.js';
import type { StartScanDto } from './scan.dto.js';

export interface Examination extends Pick<Source, 'ref' | 'commit' | 'repositoryUrl' | 'head'> {
  readonly request: StartScanDto;
  readonly files: ScannedFiles;
  readonly isCompleteApartFromAdvisories: boolean;
  /** The rules that applied. */
  readonly policy: Policy | undefined;
  readonly policyFile: SourceFile | undefined;
  readonly licensePolicy: LicensePolicy | null;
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
    const { repositoryUrl } = source;
    const policy = appliedPolicy(source);
    const prefix = repositoryUrl === undefined ? (request.pathPrefix ?? '') : '';
    const sentFolder = repositoryUrl === undefined ? request.scannedFolder : undefined;
    const files: ScannedFiles = {
      inventory,
      paths: pathsIn(source.files),
      excluded: source.excluded,
      scannedFolder: repositoryUrl ? '' : sentFolder && normalizePath(sentFolder),
      repository: repositoryAt(repositoryUrl ?? null) ?? undefined,
      targetFramework: options.targetFramework,
    };
    return {
      ref: source.ref,
      commit: source.commit,
      repositoryUrl,
      head: source.head,
      request,
      files: withPathPrefix(files, prefix),
      isCompleteApartFromAdvisories: source.gaps.length === 0 && isCompleteApartFromAdvisories(inventory, result),
      policy:
        policy?.confinedTo === undefined
          ? policy
          : { ...policy, confinedTo: normalizePath(`${prefix}/${policy.confinedTo}`) },
      policyFile: policyFileIn(source.files),
      licensePolicy: project.licensePolicy,
      result,
      packed: { inventory: await pack(inventory), result: await pack(result) },
      judge: (triage) => applyPolicy(source, result, { now: Date.now(), exploitationLoaded, triage }),
    };
  }
}

function pathsIn({ filename, manifests = [], files = [] }: AuditRequest): string[] {
  return [...(filename === undefined ? [] : [filename]), ...[...manifests, ...files].map(({ path }) => path)].map(
    normalizePath,
  );
}

function withWarningsOf({ gaps, warnings }: Source, result: AuditResult): AuditResult {
  const complete = result.complete && gaps.length === 0;
  const grade = gradeOf(result.score, complete);
  return { ...result, complete, grade, warnings: [...gaps, ...result.warnings, ...warnings] };
}
