// The process to which the service hands heavy audits. Each job gives what the route's own handler would.
import 'reflect-metadata';
import { deserialize } from 'node:v8';
import type { Type } from '@nestjs/common';
import { takeInventory } from './core/audit/run-audit.js';
import { AuditRequestDto, ScanRequestDto } from './modules/audit/audit-request.dto.js';
import { auditByAsking, borrowRegistry, borrowTriage } from './modules/audit/helper/lent-sources.js';
import { serveJobs } from './modules/audit/helper/serve-jobs.js';
import { judgeAudit } from './modules/audit/judged-audit.js';
import { requestedSbom } from './modules/sbom/requested-sbom.js';
import { SbomRequestDto } from './modules/sbom/sbom.dto.js';
import { parseJsonBody } from './platform/http/json-body.js';
import { validationPipe } from './platform/http/validation.js';
import { keepNewObjectsYoung } from './platform/load/pretenuring.js';
import { releaseBytes } from './platform/load/release-bytes.js';
import type { PolicyInput } from './core/policy/apply-policy.js';

const pipe = validationPipe();

function bodyAs<Dto>(metatype: Type<Dto>, input: Buffer): Promise<Dto> {
  return pipe.transform(parseJsonBody(input), { type: 'body', metatype }) as Promise<Dto>;
}

function filesIn(input: Buffer): PolicyInput {
  const files = deserialize(input) as PolicyInput;
  releaseBytes(input);
  return files;
}

keepNewObjectsYoung();
serveJobs({
  async audit(input, ask) {
    const files = await bodyAs(AuditRequestDto, input);
    return judgeAudit(
      { files, skipped: files.skipped },
      await auditByAsking(ask, files, files.skipped),
      borrowTriage(ask),
    );
  },
  async scan(input, ask) {
    const files = await bodyAs(ScanRequestDto, input);
    return judgeAudit({ files }, await auditByAsking(ask, files));
  },
  async sbom(input, ask) {
    const body = await bodyAs(SbomRequestDto, input);
    return requestedSbom(body, await auditByAsking(ask, body, body.skipped));
  },
  inventory(input, ask) {
    const { files, skipped } = filesIn(input);
    return auditByAsking(ask, files, skipped);
  },
  async check(input, ask) {
    await takeInventory(filesIn(input).files, borrowRegistry(ask));
  },
});
