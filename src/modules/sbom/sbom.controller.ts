import { Body, Controller, Post, type StreamableFile } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { LIMITS } from '../../core/model/limits.js';
import { Caller, type Principal } from '../../platform/access/principal.js';
import { Endpoint } from '../../platform/http/endpoint.js';
import { ReturnsSbom } from '../../platform/http/standard-documents.js';
import { AuditService } from '../audit/audit.service.js';
import { SbomRequestDto } from './sbom.dto.js';

@ApiTags('SBOM')
@Controller('api/sbom')
export class SbomController {
  constructor(private readonly audits: AuditService) {}

  @Post()
  @Endpoint({
    summary: 'Write a CycloneDX or SPDX document for a manifest',
    access: 'audit.run',
    bodyLimit: LIMITS.manifestBodyBytes,
    rateLimit: 'sbom',
  })
  @ReturnsSbom()
  createSbom(@Caller() { organizationId }: Principal, @Body() body: SbomRequestDto): Promise<StreamableFile> {
    const { format = 'cyclonedx', name = body.filename ?? 'project', ...request } = body;
    return this.audits.sbom(request, { format, name }, organizationId);
  }
}
