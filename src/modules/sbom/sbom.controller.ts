import { Body, Controller, Post } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { LIMITS } from '../../core/model/limits.js';
import type { JsonObject } from '../../core/model/read-json.js';
import { Caller, type Principal } from '../../platform/access/principal.js';
import { Endpoint } from '../../platform/http/endpoint.js';
import { ReturnsSbom } from '../../platform/http/standard-documents.js';
import { Auditor } from '../audit/auditor.js';
import { Offloaded } from '../audit/helper/offload.js';
import { requestedSbom } from './requested-sbom.js';
import { SbomRequestDto } from './sbom.dto.js';

@ApiTags('SBOM')
@Controller('api/sbom')
export class SbomController {
  constructor(private readonly auditor: Auditor) {}

  @Post()
  @Offloaded('sbom')
  @Endpoint({
    summary: 'Write a CycloneDX or SPDX document for a manifest',
    access: 'audit.run',
    bodyLimit: LIMITS.manifestBodyBytes,
    rawBody: true,
    rateLimit: 'sbom',
  })
  @ReturnsSbom()
  async write(@Caller() { organizationId }: Principal, @Body() body: SbomRequestDto): Promise<JsonObject> {
    const audited = await this.auditor.auditWithInventory(body, { organizationId }, body.skipped);
    return requestedSbom(body, audited);
  }
}
