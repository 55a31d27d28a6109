import { Body, Controller, Post } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { LIMITS } from '../../core/model/limits.js';
import { Caller, type Principal } from '../../platform/access/principal.js';
import { Endpoint } from '../../platform/http/endpoint.js';
import { AuditRequestDto, ScanRequestDto } from './audit-request.dto.js';
import { Auditor } from './auditor.js';
import { Offloaded } from './helper/offload.js';
import type { JudgedAudit } from './judged-audit.js';
import { JudgedAuditDto } from './policy.dto.js';

@ApiTags('Audit')
@Controller('api')
export class AuditController {
  constructor(private readonly auditor: Auditor) {}

  @Post('audit')
  @Offloaded('audit')
  @Endpoint({
    summary: 'Audit a manifest or a whole tree',
    access: 'audit.run',
    returns: JudgedAuditDto,
    bodyLimit: LIMITS.manifestBodyBytes,
    rawBody: true,
    rateLimit: 'audit',
  })
  audit(@Caller() { organizationId }: Principal, @Body() body: AuditRequestDto): Promise<JudgedAudit> {
    return this.auditor.audit(body, { organizationId }, body.skipped);
  }

  @Post('scan')
  @Offloaded('scan')
  @Endpoint({
    summary: 'Audit a manifest without a key, using no private registry',
    access: 'public',
    returns: JudgedAuditDto,
    bodyLimit: LIMITS.publicBodyBytes,
    rawBody: true,
    rateLimit: 'scan',
  })
  scan(@Body() body: ScanRequestDto): Promise<JudgedAudit> {
    return this.auditor.audit(body, { organizationId: null });
  }
}
